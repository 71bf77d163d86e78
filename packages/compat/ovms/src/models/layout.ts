const LAYOUT = /^[A-Z?]*(\.\.\.)?[A-Z?]*$/;

/** A tensor's layout as clients see it and as the model has it. */
export interface Layouts {
  client: string;
  model: string;
}

export const DEFAULT_LAYOUTS: Layouts = { client: 'N...', model: 'N...' };

/** Reads `NHWC:NCHW`, or one layout for both. `undefined` when it is neither, or the two do not match. */
export function parseLayouts(text: string): Layouts | undefined {
  const parts = text.toUpperCase().replace(/\s/g, '').split(':');
  const [client = '', model = client] = parts;
  const letters = (layout: string): string[] => [...layout.replace(/[?.]/g, '')].sort();
  const isValid = (layout: string): boolean =>
    layout !== '' && LAYOUT.test(layout) && new Set(letters(layout)).size === letters(layout).length;
  const isPair = [...client].sort().join('') === [...model].sort().join('');
  return parts.length <= 2 && isValid(client) && isValid(model) && isPair ? { client, model } : undefined;
}

/** A name for each of `rank` dimensions; `undefined` when the layout is not of that rank. */
export function axesOf(layout: string, rank: number | undefined): string[] | undefined {
  const spare = Math.max((rank ?? 0) - layout.replace('...', '').length, 0);
  let unnamed = 0;
  const axes = [...layout.replace('...', '?'.repeat(spare))].map((axis) => (axis === '?' ? `?${unnamed++}` : axis));
  return axes.length === (rank ?? axes.length) ? axes : undefined;
}

/** The `order` of `tensor.transpose` from one layout to the other; `undefined` when nothing moves. */
export function orderBetween(from: string, to: string, rank: number | undefined): number[] | undefined {
  const before = axesOf(from, rank) ?? [];
  const order = axesOf(to, rank)?.map((axis) => before.indexOf(axis));
  return order?.some((axis, index) => axis !== index) ? order : undefined;
}

export function rearranged<Length>(shape: Length[], from: string, to: string): Length[] {
  return orderBetween(from, to, shape.length)?.map((axis) => shape[axis] as Length) ?? shape;
}
