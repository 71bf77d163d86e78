/** An entry of a table, by a key from a file, which may be `constructor` or the like. */
export const entryOf = <T>(table: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

export const words = (text: string): string[] => text.split(/\s+/);

/** Joins families of translators into one table. A key may list several names, as in `'Add AddV2'`. */
export function tableOf<T>(...families: Record<string, T>[]): Map<string, T> {
  const entries = families.flatMap((family) => Object.entries(family));
  return new Map(entries.flatMap(([names, entry]) => words(names).map((name) => [name, entry])));
}

/** Translators that differ only in an operator, from words such as `Abs` or `Negative=Neg`. `abs` means `abs=Abs`. */
export function forOperators<T>(list: string, translator: (op: string) => T): Record<string, T> {
  const pairs = words(list).map((word) => word.split('=') as [string, string?]);
  const capitalised = (name: string): string => name.replace(/^./, (first) => first.toUpperCase());
  return Object.fromEntries(pairs.map(([name, op = capitalised(name)]) => [name, translator(op)]));
}

/** The items under each of their keys. */
export function groupBy<T>(items: Iterable<T>, keysOf: (item: T) => string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item)) groups.get(key)?.push(item) ?? groups.set(key, [item]);
  return groups;
}
