import { sender, smtpUrl } from "@cachedeck/core/alerts/addresses";
import { pollInterval } from "@cachedeck/core/fleet/poll-interval";

const SETTINGS = { SMTP_URL: smtpUrl, SMTP_FROM: sender, CACHEDECK_POLL_INTERVAL: pollInterval };

/** Refuses settings that a service would only die of, before anything is started. */
export function checkEnvironment(env: NodeJS.ProcessEnv): void {
  if (env.CACHEDECK_URL && !/^https?:\/\/[^/@?#]+\/*$/.test(URL.parse(env.CACHEDECK_URL)?.href ?? "")) {
    throw new Error("CACHEDECK_URL must look like https://cachedeck.example.com, with no path.");
  }
  if (!env.CACHEDECK_ADMIN_EMAIL && (env.CACHEDECK_ADMIN_PASSWORD || env.CACHEDECK_ADMIN_TOKEN)) {
    throw new Error("CACHEDECK_ADMIN_PASSWORD and CACHEDECK_ADMIN_TOKEN need CACHEDECK_ADMIN_EMAIL.");
  }
  for (const [name, schema] of Object.entries(SETTINGS)) {
    const error = env[name] && schema.safeParse(env[name]).error;
    if (error) throw new Error(`${name}: ${error.issues[0]?.message}`);
  }
}
