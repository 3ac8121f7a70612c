import { pollInterval } from "@cachedeck/core/fleet/poll-interval";

/** Refuses settings that a service would only die of, before anything is started. */
export function checkEnvironment(env: NodeJS.ProcessEnv): void {
  if (env.CACHEDECK_URL && !/^https?:$/.test(URL.parse(env.CACHEDECK_URL)?.protocol ?? "")) {
    throw new Error("CACHEDECK_URL must look like https://cachedeck.example.com.");
  }
  if (env.SMTP_URL && !/^smtps?:$/.test(URL.parse(env.SMTP_URL)?.protocol ?? "")) {
    throw new Error("SMTP_URL must look like smtp://user:password@host:587 or smtps://host:465.");
  }
  if (!env.CACHEDECK_ADMIN_EMAIL && (env.CACHEDECK_ADMIN_PASSWORD || env.CACHEDECK_ADMIN_TOKEN)) {
    throw new Error("CACHEDECK_ADMIN_PASSWORD and CACHEDECK_ADMIN_TOKEN need CACHEDECK_ADMIN_EMAIL.");
  }
  const { error } = pollInterval.safeParse(env.CACHEDECK_POLL_INTERVAL);
  if (error) throw new Error(`CACHEDECK_POLL_INTERVAL: ${error.issues[0]?.message}`);
}
