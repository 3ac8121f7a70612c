import { type UseMutationResult, useMutation } from "@tanstack/react-query";

type AuthPath = "sign-in/email" | "sign-out" | "change-password" | "redeem-link" | "forgot-password";

/** Calls the sign-in service. Throws its refusal, which is worded for people. */
async function callAuth(path: AuthPath, body: object): Promise<void> {
  const response = await fetch(`/api/auth/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return;
  const { message } = await response.json().catch(() => ({ message: `The server answered ${response.status}.` }));
  throw new Error(message.replace(/\.?$/, "."));
}

/** A full page load, which leaves none of the person's data in memory. */
export async function signOut(): Promise<void> {
  await callAuth("sign-out", {});
  location.assign("/sign-in");
}

/** For a form that shows its own failure. */
export function useAuthCall(path: AuthPath, onSuccess?: () => void): UseMutationResult<void, Error, object> {
  return useMutation({ mutationFn: (body: object) => callAuth(path, body), onSuccess, meta: { inline: true } });
}
