/**
 * A map by numeric id, for entries that are added and removed many times a second.
 * In V8, each table that a Map or Set outgrows points to the
 * next, so one that has reached the old generation keeps all later entries alive until a full collection.
 */
export class IdMap<Value> {
  size = 0;
  readonly #values: Record<number, Value> = {};

  add(id: number, value: Value): void {
    this.#values[id] = value;
    this.size++;
  }

  get(id: number): Value | undefined {
    return this.#values[id];
  }

  take(id: number): Value | undefined {
    const value = this.#values[id];
    if (value !== undefined) this.size--;
    delete this.#values[id];
    return value;
  }

  values(): Value[] {
    return Object.values(this.#values);
  }
}
