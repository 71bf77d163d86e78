/** A cache that is emptied when it is full. */
export function boundedCache<Value>(
  limit: number,
  entries = new Map<string, Value>(),
): (key: string, make: () => Value) => Value {
  return (key, make) => {
    if (!entries.has(key)) {
      if (entries.size === limit) entries.clear();
      entries.set(key, make());
    }
    return entries.get(key) as Value;
  };
}
