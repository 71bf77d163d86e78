import { failure, InferloomError, quoted } from '@inferloom/core';
import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import type { NodeAttributes } from './attributes';
import type { Operation, Routine } from './network';

/** A TensorList or TensorArray: the tensor that it started from, and the writes since. */
export interface List {
  kind: 'list';
  length: Value;
  stacked?: Value;
  latest?: Write;
  /** Inside a loop that writes to it. */
  isFilling?: boolean;
}

/** One item at a scalar index, or several at a list of them. */
export interface Write {
  index: Value;
  item: Value;
  earlier?: Write;
}

/**
 * Stands for what cannot be translated, and for all that follows from it. It is an error only once an output needs it,
 * since graphs are full of branches for training, assertions and summaries.
 */
export interface Untranslated {
  kind: 'untranslated';
  /** An operator that has no translator. */
  missing?: string;
  error?: InferloomError;
  causes: Untranslated[];
}

/** What flows along an edge of a graph. */
export type GraphValue =
  | (Value & { kind?: undefined })
  | List
  | Untranslated
  | { kind: 'texts'; texts: string[] }
  | { kind: 'variable'; node: string }
  /** A tensor in the checkpoint, or a slice of one. */
  | { kind: 'saved'; key: string; slice: string }
  /** On the side of a Switch that is not taken. */
  | { kind: 'dead' };

export const DEAD: GraphValue = { kind: 'dead' };

export const isUntranslated = (value: GraphValue): value is Untranslated => value.kind === 'untranslated';

export function tensorIn(value: GraphValue | undefined): Value {
  if (!value) return invalid('an input is missing');
  return value.kind
    ? unsupported(value.kind === 'texts' ? 'a tensor of strings' : `a ${value.kind} as an operand`)
    : value;
}

/** The arguments of an operator on functions, variables or lists. */
export interface Call {
  node: Operation;
  inputs: GraphValue[];
  attributes: NodeAttributes;
  routine(name: string): Routine;
  run(routine: Routine, given: GraphValue[]): GraphValue[];
}

export type Handler = (call: Call) => GraphValue[] | Untranslated;

/** Throws if any of these is untranslated. It names all the missing operators at once. */
export function checkTranslated(all: GraphValue[]): void {
  const failed = new Set(all.filter(isUntranslated));
  for (const { causes } of failed) for (const cause of causes) failed.add(cause);
  const missing = new Set([...failed].flatMap((each) => each.missing ?? []));
  if (missing.size > 0) unsupported(`the operator ${quoted([...missing].sort())}`);
  const errors = [...failed].flatMap(({ error }) => error ?? []);
  if (!errors[0]) return;
  const reasons = [...new Set(errors.map(({ reason }) => reason))].slice(0, 5);
  throw failure(errors[0].code, reasons.join(' '), errors[0].remedy, errors[0].cause);
}

/** Gives an error back as a value, which fails the translation only if an output needs it. */
export function attempt<T>(work: () => T): T | Untranslated {
  try {
    return work();
  } catch (error) {
    if (error instanceof InferloomError) return { kind: 'untranslated', error, causes: [] };
    throw error;
  }
}
