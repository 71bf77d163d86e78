import { type Fields, fieldsOf, itemKind, type Kind, type Port, type TensorSpec } from '@inferloom/core';
import type { Limits } from '../limits';
import type { WireTensor } from './raw';
import { toValue } from './to-value';

export interface Input extends Port {
  /** The name under which the pipeline or the model takes this tensor, and its value there. */
  read(tensor: WireTensor, limits: Limits): Promise<[key: string, value: unknown]>;
}

const SCALARS = { image: 'string', string: 'string', number: 'float64', boolean: 'bool' } as const;

/** For an input of which the steps tell nothing. Any other kind is one string of JSON. */
function defaultSpec(kind: Kind): TensorSpec {
  const item = itemKind(kind);
  const base = item ?? kind;
  if (base === 'tensor') return { type: 'float32' };
  if (base === 'vector') return { type: 'float32', shape: item ? [null, null] : [null] };
  const type = typeof base === 'string' ? SCALARS[base as keyof typeof SCALARS] : undefined;
  return { type: type ?? 'string', shape: [type && item ? null : 1] };
}

/**
 * A pipeline's inputs. An optional tensor `x` beside an optional `x_images` is one input, which takes a tensor or
 * encoded files. Configs translated from other servers declare their inputs so.
 */
export function inputsOf(kinds: Fields, specs: Record<string, TensorSpec | undefined>): Input[] {
  const has = (wanted: string, kind: Kind): boolean => kinds[`${wanted}?`] === kind;
  const takesFiles = (name: string): boolean => has(name, 'tensor') && has(`${name}_images`, 'image[]');
  return fieldsOf(kinds)
    .filter(({ name }) => !/_images?$/.test(name) || !takesFiles(name.replace(/_images?$/, '')))
    .map(({ name, kind }) => {
      const filesKey = takesFiles(name) ? `${name}_images` : undefined;
      return inputFor(name, specs[name] ?? defaultSpec(kind), { key: name, kind, filesKey });
    });
}

/** The input that a tensor goes to. With `filesKey`, strings are encoded images, and go there in place of `key`. */
type Target = { key: string; kind: Kind; filesKey?: string };

export function inputFor(name: string, spec: TensorSpec, { key, kind, filesKey }: Target): Input {
  return {
    name,
    type: spec.type,
    shape: spec.shape,
    read: async (tensor, limits) =>
      filesKey && tensor.type === 'string'
        ? [filesKey, toValue(tensor, 'image[]', limits)]
        : [key, await toValue(tensor, kind, limits)],
  };
}
