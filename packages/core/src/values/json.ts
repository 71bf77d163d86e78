/** JSON in which typed arrays are plain arrays, and 64-bit integers keep every digit. NaN and infinities are `null`. */
export function toJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (value instanceof BigInt64Array || value instanceof BigUint64Array) return `[${value}]`;
  if (ArrayBuffer.isView(value)) return JSON.stringify(Array.from(value as Uint8Array));
  if ('toJSON' in value && typeof value.toJSON === 'function') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${Array.from(value, toJson)}]`;
  const entries = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${entries.map(([key, member]) => `${JSON.stringify(key)}:${toJson(member)}`)}}`;
}

/** Nested arrays of this shape. `write` gives the text of each element, from its index in row-major order. */
export function nestedJson(shape: readonly number[], write: (index: number) => string): string {
  let next = 0;
  const nest = (axis: number): string => {
    if (axis === shape.length) return write(next++);
    let text = '[';
    for (let i = 0; i < (shape[axis] as number); i++) text += i > 0 ? `,${nest(axis + 1)}` : nest(axis + 1);
    return `${text}]`;
  };
  return nest(0);
}
