/** Gives a function that takes the next bytes, or fewer at the end. */
export function byteReader(chunks: AsyncIterator<Uint8Array>): (length: number) => Promise<Uint8Array> {
  let rest: Uint8Array = new Uint8Array();
  return async (length) => {
    const parts = [rest];
    for (let held = rest.length; held < length; ) {
      const { done, value } = await chunks.next();
      if (done) break;
      parts.push(value);
      held += value.length;
    }
    const joined = parts.length > 1 ? Buffer.concat(parts) : rest;
    rest = joined.subarray(length);
    return joined.subarray(0, length);
  };
}
