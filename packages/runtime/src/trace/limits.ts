/** What keeps a trace small, whatever the run. docs/reference/trace.md lists them. */
export const LIMITS = {
  /** Of a step's items, an item's model calls, a list's items and a tensor's elements. */
  items: 16,
  fields: 64,
  characters: 200,
  depth: 8,
  values: 50_000,
  previewsOfTensor: 4,
  previewSide: 320,
  previewBytes: 32 * 2 ** 20,
};
