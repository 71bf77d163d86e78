import { BASIC_OPERATORS } from './basic';
import type { Operators } from './operator';

/** A table with each of these operators that has an entry. The whole table is downloaded only if it may be needed. */
export async function loadOperators(ops: string[]): Promise<Operators> {
  return ops.every((op) => Object.hasOwn(BASIC_OPERATORS, op)) ? BASIC_OPERATORS : (await import('./table')).OPERATORS;
}
