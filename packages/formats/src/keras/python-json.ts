import { isRecord } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import { guarded } from '../guarded';

/** Stands for the output of a layer's call, among the arguments of another. */
export class TensorRef {
  constructor(
    readonly layer: string,
    readonly call: number,
    readonly output: number,
  ) {}
}

export class Slice {
  constructor(readonly bounds: unknown[]) {}
}

export const ELLIPSIS = Symbol('...');

export function refFrom(triple: unknown): TensorRef | undefined {
  if (!Array.isArray(triple)) return undefined;
  const [layer, call, output] = triple;
  const isRef = typeof layer === 'string' && Number.isInteger(call) && Number.isInteger(output);
  return isRef ? new TensorRef(layer, call, output) : undefined;
}

/** Keras wraps what JSON has no form for, and Keras 2 and 3 do so differently. */
function unwrap(_: string, value: unknown): unknown {
  if (!isRecord(value) || typeof value.class_name !== 'string') return value;
  const config = isRecord(value.config) ? value.config : {};
  switch (value.class_name) {
    case '__tuple__':
    case '__numpy__':
    case '__tensor__':
    case 'TensorShape':
      return value.items ?? config.value ?? value.config ?? null;
    case '__keras_tensor__':
      return refFrom(config.keras_history) ?? invalid('a tensor in its config comes from nowhere');
    case '__slice__':
      return new Slice([config.start, config.stop, config.step]);
    case '__ellipsis__':
      return ELLIPSIS;
    default:
      return value;
  }
}

/** Python writes these bare, which JSON does not allow. */
const BARE = /"[^"\\]*(?:\\.[^"\\]*)*"|Infinity|NaN/g;
const AS_JSON: Record<string, string> = { Infinity: '1e999', NaN: '"NaN"' };

export function parsePythonJson(text: string): unknown {
  const json = text.replace(BARE, (token) => AS_JSON[token] ?? token);
  return guarded('its config cannot be read', () => JSON.parse(json, unwrap));
}

const isDict = (tree: unknown): tree is Record<string, unknown> => isRecord(tree) && tree.constructor === Object;

/** Replaces whatever `change` gives something for, in nested lists and dicts. */
export function mapTree(tree: unknown, change: (part: unknown) => unknown): unknown {
  const changed = change(tree);
  if (changed !== undefined) return changed;
  if (Array.isArray(tree)) return tree.map((part) => mapTree(part, change));
  if (tree instanceof Slice) return new Slice(mapTree(tree.bounds, change) as unknown[]);
  return isDict(tree)
    ? Object.fromEntries(Object.entries(tree).map(([key, part]) => [key, mapTree(part, change)]))
    : tree;
}

/** In Keras's order, which sorts a dict by its keys. */
export function leavesOf(tree: unknown): unknown[] {
  if (tree instanceof Slice) return leavesOf(tree.bounds);
  if (isDict(tree)) {
    const keys = Object.keys(tree).sort();
    return keys.flatMap((key) => leavesOf(tree[key]));
  }
  return Array.isArray(tree) ? tree.flatMap(leavesOf) : [tree];
}
