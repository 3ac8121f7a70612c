import type { Account } from "./client.ts";

export const SHOP_SCHEMA = "shop";

/** Application accounts, known to every lab server. Each may do anything in `shop` and in schemas named `shop_*`. */
export const APP_ACCOUNTS = {
  app: { user: "app", password: "app-secret" },
  storefront: { user: "storefront", password: "storefront-secret" },
  checkout: { user: "checkout", password: "checkout-secret" },
  backoffice: { user: "backoffice", password: "backoffice-secret" },
  mobile: { user: "mobile", password: "mobile-secret" },
} satisfies Record<string, Account>;

export type AppAccount = keyof typeof APP_ACCOUNTS;

/** May only read, for trying queries. Every lab server knows it. */
export const TRIAL_ACCOUNT: Account = { user: "trials", password: "trials-secret" };

/** What Cachedeck logs in with on a backend. */
export const MONITOR_ACCOUNT: Account = { user: "cachedeck", password: "monitor-secret" };
