// Playwright passes typed arrays to a page, but not the Maps in a graph.

function mapped(value, change) {
  if (Array.isArray(value)) return value.map(change);
  const isRecord = value?.constructor === Object;
  return isRecord ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, change(each)])) : value;
}

export const toPlain = (value) =>
  value instanceof Map ? { entriesOfMap: toPlain([...value]) } : mapped(value, toPlain);
export const fromPlain = (value) =>
  value?.entriesOfMap ? new Map(fromPlain(value.entriesOfMap)) : mapped(value, fromPlain);
