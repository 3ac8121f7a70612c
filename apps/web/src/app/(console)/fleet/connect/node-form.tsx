"use client";
import { ENGINE_NAMES, type EngineName } from "@cachedeck/core/fleet/node";
import { withAccount } from "@cachedeck/core/fleet/url";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { trpcClient } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Checkbox, Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Segmented } from "#ui/segmented.tsx";
import { toggled } from "#ui/toggled.ts";
import { InstrumentFields, readTls, TlsFields } from "../connection-fields.tsx";
import { ENGINE_WORDS } from "../engines.ts";
import { Grants } from "./grants.tsx";

const MONITOR_USER = "cachedeck";

interface NodeFormProps {
  /** Gives the name of the cluster to add to, making it if need be. */
  cluster: () => Promise<string>;
  observeOnly: boolean;
  takenNames: string[];
  /** Servers that were discovered. Without them the form asks for an address. */
  found?: { engine: EngineName; addresses: string[] };
  onConnected?: (cluster: string) => void;
  /** More fields, shown last. */
  children?: ReactNode;
}

function freeName(engine: EngineName, taken: readonly string[]): string {
  let number = 1;
  while (taken.includes(`${engine}-${number}`)) number += 1;
  return `${engine}-${number}`;
}

export function NodeForm({ cluster, observeOnly, takenNames, found, onConnected, children }: NodeFormProps): ReactNode {
  const [engine, setEngine] = useState<EngineName>(found?.engine ?? "proxysql");
  const [address, setAddress] = useState("");
  const [skipped, setSkipped] = useState<string[]>([]);
  const [user, setUser] = useState(engine === "mysql" ? MONITOR_USER : "");
  const [instruments, setInstruments] = useState({ enableCpuTiming: true, enableSampling: true });
  const words = ENGINE_WORDS[engine];
  const addresses = found ? found.addresses.filter((each) => !skipped.includes(each)) : [address];
  const hasAccount = !found && address.includes("@");

  const connect = useMutation({
    meta: { inline: true },
    async mutationFn(text: (name: string) => string): Promise<string> {
      const clusterName = await cluster();
      const names = [...takenNames];
      for (const each of addresses) {
        const name = text("name").trim() || freeName(engine, names);
        const url = hasAccount ? each : withAccount(each, user, text("password"), words.port);
        await trpcClient.fleet.addNode.mutate({
          cluster: clusterName,
          name,
          engine,
          url,
          tls: readTls(text),
          ...instruments,
        });
        names.push(name);
      }
      return clusterName;
    },
    onSuccess: onConnected,
  });

  return (
    <Form className="card p-5" onSubmit={connect.mutate}>
      {found ? (
        found.addresses.map((each) => (
          <Checkbox
            key={each}
            label={<span className="font-mono text-xs">{each}</span>}
            checked={!skipped.includes(each)}
            onChange={(checked) => setSkipped(toggled(skipped, each, !checked))}
          />
        ))
      ) : (
        <>
          <Segmented
            label="Kind of server"
            options={ENGINE_NAMES.map((value) => ({ value, label: ENGINE_WORDS[value].label }))}
            value={engine}
            onChange={(next) => {
              setEngine(next);
              if (next === "mysql" && user === "") setUser(MONITOR_USER);
            }}
          />
          <Field
            label={words.address}
            hint="Or paste mysql://user:password@host:port. A name with several addresses follows them all."
          >
            <Input
              required
              className="font-mono text-xs"
              placeholder={`host:${words.port}`}
              value={address}
              onChange={(event) => setAddress(event.target.value)}
            />
          </Field>
        </>
      )}
      {engine === "mysql" && !observeOnly && <InstrumentFields value={instruments} onChange={setInstruments} />}
      {engine === "mysql" && <Grants user={user || MONITOR_USER} observeOnly={observeOnly} {...instruments} />}
      {!hasAccount && (
        <div className="flex flex-col gap-1.5">
          <div className="grid gap-4 sm:grid-cols-2">
            <Field label="User">
              <Input required value={user} onChange={(event) => setUser(event.target.value)} />
            </Field>
            <Field label="Password">
              <Input name="password" type="password" autoComplete="new-password" />
            </Field>
          </div>
          <p className="text-xs text-faint">{words.account}</p>
        </div>
      )}
      <TlsFields />
      {addresses.length === 1 && (
        <Field label="Node name">
          <Input name="name" maxLength={64} placeholder={freeName(engine, takenNames)} />
        </Field>
      )}
      {children}
      <CallProblem error={connect.error} />
      <Button
        type="submit"
        variant="primary"
        className="self-end"
        busy={connect.isPending}
        disabled={addresses.length === 0}
      >
        Test and connect
      </Button>
    </Form>
  );
}
