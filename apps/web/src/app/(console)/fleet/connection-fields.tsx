"use client";
import type { Tls } from "@cachedeck/core/fleet/node";
import { type ReactNode, useState } from "react";
import { Checkbox, Field, Input, Textarea } from "#ui/field.tsx";
import { Select } from "#ui/select.tsx";

const TLS_MODES = [
  { value: "preferred", label: "Encrypt if offered, unverified" },
  { value: "verify", label: "Verify with a certificate authority" },
  { value: "pinned", label: "Pin one certificate" },
  { value: "off", label: "Off" },
];
const KEEP = { value: "", label: "Keep as it is" };

/** Read them back with `readTls`. */
export function TlsFields({ editing }: { editing?: boolean }): ReactNode {
  const [mode, setMode] = useState(editing ? KEEP.value : "preferred");
  return (
    <>
      <input type="hidden" name="tlsMode" value={mode} />
      <Field label="TLS">
        <Select
          className="w-full"
          options={editing ? [KEEP, ...TLS_MODES] : TLS_MODES}
          value={mode}
          onChange={setMode}
        />
      </Field>
      {mode === "verify" && (
        <Field label="CA certificate" hint="PEM. Leave it empty to trust the system's authorities.">
          <Textarea name="ca" className="font-mono text-xs" placeholder="-----BEGIN CERTIFICATE-----" />
        </Field>
      )}
      {mode === "pinned" && (
        <Field label="SHA-256 fingerprint" hint="From: openssl x509 -noout -fingerprint -sha256 -in server-cert.pem">
          <Input name="fingerprint" required className="font-mono text-xs" />
        </Field>
      )}
    </>
  );
}

export function readTls(text: (name: string) => string): Tls | undefined {
  const mode = text("tlsMode");
  if (mode === "verify") return { mode, ca: text("ca").trim() || undefined };
  if (mode === "pinned") return { mode, fingerprint: text("fingerprint") };
  return mode === "preferred" || mode === "off" ? { mode } : undefined;
}

export interface Instruments {
  enableCpuTiming: boolean;
  enableSampling: boolean;
}

export function InstrumentFields({
  value,
  onChange,
}: {
  value: Instruments;
  onChange: (next: Instruments) => void;
}): ReactNode {
  return (
    <div className="flex flex-col gap-2.5">
      <Checkbox
        label="Turn on CPU timing"
        hint="Gives CPU per query, for about 1 µs a statement. It is turned on again after each restart."
        checked={value.enableCpuTiming}
        onChange={(enableCpuTiming) => onChange({ ...value, enableCpuTiming })}
      />
      <Checkbox
        label="Turn on sampling for forecasts"
        hint="The server then keeps its last 10,000 statements in memory. They are hashed there, so no literal leaves it."
        checked={value.enableSampling}
        onChange={(enableSampling) => onChange({ ...value, enableSampling })}
      />
    </div>
  );
}
