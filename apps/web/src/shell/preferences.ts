type Preference = "theme" | "time-zone";

export function preferenceCookie(name: Preference): string {
  return `cachedeck.${name}`;
}

/** Preferences are cookies so that the server draws the first paint with them. */
export function savePreference(name: Preference, value: string): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `${preferenceCookie(name)}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
}
