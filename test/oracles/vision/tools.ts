import { InferloomError } from '../../../packages/core/src/errors';

/** Loads and runs one step by itself, with its options checked as the planner checks them. */
export async function runStep(step, inputs, given = {}, models = {}, outputs: string[] | 'all' = 'all') {
  const options = step.options?.parse(given) ?? {};
  const state = await step.load?.({ options, models, wiring: { inputs: Object.keys(inputs), outputs } });
  return step.run(inputs, { options, models, state });
}

export const floats = (shape, values) => ({ type: 'float32', shape, data: Float32Array.from(values.flat(2)) });

/** A picture from rows of grey levels, or of `[red, green, blue]`. */
export function picture(rows) {
  const bytes = rows.flat().flatMap((pixel) => [...(Array.isArray(pixel) ? pixel : [pixel, pixel, pixel]), 255]);
  return { width: rows[0].length, height: rows.length, data: Uint8ClampedArray.from(bytes) };
}

export function noise(random, width, height) {
  const data = Uint8ClampedArray.from({ length: width * height * 4 }, (_, i) => (i % 4 === 3 ? 255 : random() * 255));
  return { width, height, data };
}

/** Infinite when the lengths differ, and NaN when a value is. */
export function largestDifference(a, b) {
  if (a.length !== b.length) return Infinity;
  return a.reduce((largest, value, i) => Math.max(largest, Math.abs(value - b[i])), 0);
}

export function cosine(a, b) {
  const dot = (u, v) => u.reduce((sum, value, i) => sum + value * v[i], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

/** A model's files in memory. Text is written as UTF-8, and plain objects as JSON. */
export function modelFiles(main, others = {}) {
  const toBytes = (content) =>
    content instanceof Uint8Array
      ? content
      : new TextEncoder().encode(typeof content === 'string' ? content : JSON.stringify(content));
  const beside = async (name) => {
    if (Object.hasOwn(others, name)) return toBytes(others[name]);
    throw new InferloomError('file-error', { reason: `${name} does not exist.`, remedy: 'Add it.' });
  };
  return { address: 'the-model', bytes: toBytes(main), beside };
}
