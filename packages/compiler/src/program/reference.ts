// The operators that run in plain TypeScript.
import { BASIC_OPERATORS } from '@inferloom/graph/ops/basic';
import { GENERATORS } from '@inferloom/graph/ops/generators';
import type { Evaluated, Operators } from '@inferloom/graph/ops/operator';

/** They come with the compiler. */
export const BASIC_REFERENCE: Operators = { ...BASIC_OPERATORS, ...GENERATORS };

/** A table that has these operators. The whole one is downloaded only if it is needed. */
export async function loadReference(ops: string[]): Promise<Operators> {
  return ops.every((op) => Object.hasOwn(BASIC_REFERENCE, op))
    ? BASIC_REFERENCE
    : (await import('./operators')).REFERENCE;
}

export type LoadReference = typeof loadReference;

/** An array whose elements are made when they are first read. */
export function lazyArray(type: Evaluated['type'], shape: number[], make: () => Evaluated['data']): Evaluated {
  let data: Evaluated['data'] | undefined;
  return {
    type,
    shape,
    get data() {
      data ??= make();
      return data;
    },
  };
}
