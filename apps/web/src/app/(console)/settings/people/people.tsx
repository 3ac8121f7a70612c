"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Clipped, type Column, DataTable, FILL } from "#ui/data-table.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { DASH } from "#ui/format.ts";
import { MenuItem, MoreMenu } from "#ui/menu.tsx";
import { Section } from "#ui/page.tsx";
import { Select } from "#ui/select.tsx";
import { Loaded } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";
import { EXPIRY_COLUMN } from "../expiry-column.tsx";
import { ROLE_LABELS, ROLE_OPTIONS } from "../roles.ts";
import { InviteForm, LinkDialog } from "./invite.tsx";

type Person = Outputs["access"]["people"]["list"]["people"][number];
type Invitation = Outputs["access"]["people"]["list"]["invitations"][number];

const METHODS = { password: "Password", oidc: "Single sign-on" };

function Name({ name, email }: Person): ReactNode {
  const me = useMe();
  return (
    <>
      <span className="flex items-center gap-2">
        <span className="truncate font-medium">{name}</span>
        {email === me.email && <Badge>You</Badge>}
      </span>
      <span className="block truncate text-xs text-faint">{email}</span>
    </>
  );
}

function RoleChoice({ email, name, role }: Person): ReactNode {
  const { mutate } = useMutation(
    useTRPC().access.people.setRole.mutationOptions({
      onSuccess: (_, input) => toast({ title: `${name} is now ${input.role}` }),
    }),
  );
  return (
    <Select
      size="sm"
      className="w-24"
      label={`Role of ${email}`}
      options={ROLE_OPTIONS}
      value={role}
      onChange={(next) => next !== role && mutate({ email, role: next })}
    />
  );
}

function PersonMenu({ email, name }: Person): ReactNode {
  const reset = useMutation(useTRPC().access.people.resetPassword.mutationOptions());
  const remove = (): void =>
    confirm({
      title: `Remove ${name}?`,
      description:
        "They are signed out at once and their API tokens stop working. Their caches and their lines in Activity stay.",
      action: "Remove",
      run: () => trpcClient.access.people.remove.mutate({ email }),
      done: `Removed ${name}`,
    });
  return (
    <>
      <MoreMenu label={`Actions for ${email}`}>
        <MenuItem onClick={() => reset.mutate({ email })}>Make a password reset link</MenuItem>
        <MenuItem danger onClick={remove}>
          Remove…
        </MenuItem>
      </MoreMenu>
      <LinkDialog title="Password reset link" email={email} link={reset.data} onClose={reset.reset} />
    </>
  );
}

function InvitationMenu({ email, role }: Invitation): ReactNode {
  const { people } = useTRPC().access;
  const renew = useMutation(people.invite.mutationOptions());
  const withdraw = useMutation(people.withdrawInvitation.mutationOptions());
  return (
    <>
      <MoreMenu label={`Actions for ${email}`}>
        <MenuItem onClick={() => renew.mutate({ email, role })}>Make a new link</MenuItem>
        <MenuItem danger onClick={() => withdraw.mutate({ email })}>
          Withdraw
        </MenuItem>
      </MoreMenu>
      <LinkDialog title="Invitation link" email={email} link={renew.data} onClose={renew.reset} />
    </>
  );
}

const PERSON_COLUMNS: Column<Person>[] = [
  { title: "Person", className: `${FILL} py-2`, cell: (person) => <Name {...person} /> },
  {
    title: "Signs in with",
    from: "md",
    className: "whitespace-nowrap text-muted",
    cell: ({ methods }) => methods.map((method) => METHODS[method]).join(", ") || DASH,
  },
  {
    title: "Signed in",
    from: "sm",
    className: "min-w-28 text-muted",
    cell: ({ signedInAt }) => (signedInAt ? <Time at={signedInAt} /> : DASH),
  },
  { title: "Role", cell: (person) => <RoleChoice {...person} /> },
];

const INVITATION_COLUMNS: Column<Invitation>[] = [
  { title: "Email", className: FILL, cell: ({ email }) => <Clipped text={email} /> },
  EXPIRY_COLUMN,
  { title: "Role", className: "text-muted sm:min-w-30", cell: ({ role }) => ROLE_LABELS[role] },
];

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
            <DataTable
              label="People"
              rows={people}
              rowKey={({ email }) => email}
              columns={PERSON_COLUMNS}
              actions={(person) => <PersonMenu {...person} />}
            />
          </Section>
          {invitations.length > 0 && (
            <Section title="Invitations">
              <DataTable
                label="Invitations"
                rows={invitations}
                rowKey={({ email }) => email}
                columns={INVITATION_COLUMNS}
                actions={(invitation) => <InvitationMenu {...invitation} />}
              />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}
