import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";

/** Presses the button of that name, and returns the text of the file that it saves. */
export async function download(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return readFile(await file.path(), "utf8");
}
