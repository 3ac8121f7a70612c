"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMe } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { Confirm } from "#ui/confirm.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { DASH } from "#ui/format.ts";
import { MenuItem, RowMenu } from "#ui/menu.tsx";
import { Section } from "#ui/page.tsx";
import { Select } from "#ui/select.tsx";
import { Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { toast } from "#ui/toast.tsx";
import { ROLE_LABELS, ROLE_OPTIONS } from "../roles.ts";
import { InviteForm, LinkDialog } from "./invite.tsx";

type Team = Outputs["access"]["people"]["list"];

const METHODS = { password: "Password", oidc: "Single sign-on" };

export function People(): ReactNode {
  const team = useQuery(useTRPC().access.people.list.queryOptions());
  const inviteButton = (
    <Button variant="primary">
      <UserPlus />
      Invite
    </Button>
  );
  const invite = (
    <Dialog title="Invite someone" trigger={inviteButton}>
      <InviteForm />
    </Dialog>
  );
  return (
    <Loaded query={team}>
      {({ people, invitations }) => (
        <>
          <Section
            title="People"
            description="A role holds in every cluster, for pages and tokens alike."
            actions={invite}
          >
            <Table label="People">
              <thead>
                <tr>
                  <Th>Person</Th>
                  <Th className="max-md:hidden">Signs in with</Th>
                  <Th className="max-sm:hidden">Signed in</Th>
                  <Th>Role</Th>
                  <Th>
                    <span className="sr-only">Actions</span>
                  </Th>
                </tr>
              </thead>
              <tbody>
                {people.map((person) => (
                  <PersonRow key={person.email} {...person} />
                ))}
              </tbody>
            </Table>
          </Section>
          {invitations.length > 0 && (
            <Section title="Invitations">
              <Table label="Invitations">
                <thead>
                  <tr>
                    <Th>Email</Th>
                    <Th>Expires</Th>
                    <Th>Role</Th>
                    <Th>
                      <span className="sr-only">Actions</span>
                    </Th>
                  </tr>
                </thead>
                <tbody>
                  {invitations.map((invitation) => (
                    <InvitationRow key={invitation.email} {...invitation} />
                  ))}
                </tbody>
              </Table>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function PersonRow({ email, name, role, methods, signedInAt }: Team["people"][number]): ReactNode {
  const { people } = useTRPC().access;
  const me = useMe();
  const [removing, setRemoving] = useState(false);
  const setRole = useMutation(
    people.setRole.mutationOptions({ onSuccess: (_, input) => toast({ title: `${name} is now ${input.role}` }) }),
  );
  const reset = useMutation(people.resetPassword.mutationOptions());
  const remove = useMutation(people.remove.mutationOptions({ onSuccess: () => toast({ title: `Removed ${name}` }) }));
  return (
    <tr>
      <Td className="w-full max-w-0 py-2">
        <span className="flex items-center gap-2">
          <span className="truncate font-medium">{name}</span>
          {email === me.email && <Badge>You</Badge>}
        </span>
        <span className="block truncate text-xs text-faint">{email}</span>
      </Td>
      <Td className="whitespace-nowrap text-muted max-md:hidden">
        {methods.map((method) => METHODS[method]).join(", ") || DASH}
      </Td>
      <Td className="min-w-28 text-muted max-sm:hidden">{signedInAt ? <Time at={signedInAt} /> : DASH}</Td>
      <Td>
        <Select
          size="sm"
          className="w-24"
          label={`Role of ${email}`}
          options={ROLE_OPTIONS}
          value={role}
          onChange={(next) => next !== role && setRole.mutate({ email, role: next })}
        />
      </Td>
      <Td numeric className="pl-0">
        <RowMenu label={`Actions for ${email}`}>
          <MenuItem onClick={() => reset.mutate({ email })}>Make a password reset link</MenuItem>
          <MenuItem danger onClick={() => setRemoving(true)}>
            Remove…
          </MenuItem>
        </RowMenu>
        <LinkDialog title="Password reset link" email={email} link={reset.data} onClose={reset.reset} />
        {removing && (
          <Confirm
            title={`Remove ${name}?`}
            action="Remove"
            onConfirm={() => remove.mutate({ email })}
            onClose={() => setRemoving(false)}
          >
            They are signed out at once and their API tokens stop working. Their caches and their lines in Activity
            stay.
          </Confirm>
        )}
      </Td>
    </tr>
  );
}

function InvitationRow({ email, role, expiresAt }: Team["invitations"][number]): ReactNode {
  const { people } = useTRPC().access;
  const renew = useMutation(people.invite.mutationOptions());
  const withdraw = useMutation(people.withdrawInvitation.mutationOptions());
  return (
    <tr>
      <Td className="w-full max-w-0 truncate">{email}</Td>
      <Td className="text-muted sm:min-w-28">
        {Date.parse(expiresAt) < Date.now() ? <Badge tone="warn">Expired</Badge> : <Time at={expiresAt} />}
      </Td>
      <Td className="text-muted sm:min-w-30">{ROLE_LABELS[role]}</Td>
      <Td numeric className="pl-0">
        <RowMenu label={`Actions for ${email}`}>
          <MenuItem onClick={() => renew.mutate({ email, role })}>Make a new link</MenuItem>
          <MenuItem danger onClick={() => withdraw.mutate({ email })}>
            Withdraw
          </MenuItem>
        </RowMenu>
        <LinkDialog title="Invitation link" email={email} link={renew.data} onClose={renew.reset} />
      </Td>
    </tr>
  );
}
