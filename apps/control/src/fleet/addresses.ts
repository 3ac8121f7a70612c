import { lookup } from "node:dns/promises";
import { LRUCache } from "lru-cache";

const REMEMBER_MS = 4000;

const known = new LRUCache<string, string[]>({
  max: 10_000,
  ttl: REMEMBER_MS,
  // A slow resolver then delays only the first look-up of a name.
  allowStale: true,
  async fetchMethod(host: string, last: string[] | undefined): Promise<string[]> {
    const found = await lookup(host, { all: true }).catch(() => []);
    if (found.length === 0) return last ?? [host];
    // A machine with both families is one server, not two.
    const v4 = found.filter(({ family }) => family === 4);
    return [...new Set((v4.length > 0 ? v4 : found).map(({ address }) => address))].sort();
  },
});

/** The addresses of a host name, as last resolved. A name that only the proxies can resolve stands for itself. */
export function addressesOf(host: string): Promise<string[]> {
  return known.forceFetch(host);
}

export async function sameHost(a: string, b: string): Promise<boolean> {
  if (a === b) return true;
  const [first, second] = await Promise.all([addressesOf(a), addressesOf(b)]);
  return first.some((address) => second.includes(address));
}
