/** Values by a digest within its scope. Every row of every poll is looked up, and joining the two would double the cost. */
export class ByDigest<Value> {
  readonly #scopes = new Map<string, Map<string, Value>>();
  size = 0;

  get(scope: string | null, digest: string): Value | undefined {
    return this.#scopes.get(scope ?? "")?.get(digest);
  }

  set(scope: string | null, digest: string, value: Value): void {
    const values = this.#scopes.get(scope ?? "") ?? new Map<string, Value>();
    if (!values.has(digest)) this.size++;
    this.#scopes.set(scope ?? "", values.set(digest, value));
  }
}
