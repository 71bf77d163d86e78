/**
 * Where a value's data is, when it is not simply in memory. An image or a tensor has one as its `storage`. That field is
 * not enumerable, so a copy of the value, such as the one that reaches the caller, is plain data.
 */
export interface ValueStorage {
  location: 'gpu' | 'file' | 'images';
  /** Makes the value's `data` readable. `toMemory` calls it. */
  read(): Promise<unknown>;
}

interface Stored {
  readonly storage?: ValueStorage;
}

/** Checks for a function, which a request cannot forge with a field named `storage`. */
export function isStored(value: unknown): value is Required<Stored> {
  return typeof (value as Stored | null | undefined)?.storage?.read === 'function';
}

/** The value's storage, if it has one at this location. */
export function storageOf<Value extends Stored, Location extends ValueStorage['location']>(
  value: Value | undefined,
  location: Location,
): Extract<Value['storage'], { location: Location }> | undefined {
  return (isStored(value) && value.storage.location === location ? value.storage : undefined) as never;
}

/**
 * Makes `data` readable in every image and tensor within a value, and resolves to the same value. Pass several together,
 * so that those on the GPU share one read-back.
 *
 * @example
 * const { data } = await toMemory(image);
 */
export async function toMemory<Value>(value: Value): Promise<Value> {
  const reads: Promise<unknown>[] = [];
  const seen = new Set<unknown>();
  const visit = (part: unknown): void => {
    if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part) || seen.has(part)) return;
    seen.add(part);
    if (isStored(part)) reads.push(part.storage.read());
    else for (const member of Object.values(part)) visit(member);
  };
  visit(value);
  await Promise.all(reads);
  return value;
}
