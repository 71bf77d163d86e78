export type Span = readonly [first: number, last: number];

/** Cuts a length into so many spans, as evenly as multiples of `unit` allow. */
export function cut(length: number, parts: number, unit = 1): Span[] {
  const units = Math.ceil(length / unit);
  const count = Math.min(parts, units);
  const edge = (index: number): number => Math.min(length, Math.ceil((index * units) / count) * unit);
  return Array.from({ length: count }, (_, index) => [edge(index), edge(index + 1)]);
}
