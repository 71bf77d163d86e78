import { failure, type InferloomError, quoted } from '@inferloom/core';
import type { Value } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import type { Attributes } from './attributes';
import type { Operation, Routine } from './network';

/** A TensorList or TensorArray: what it was made of, and what has been put in it since. */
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
  kind: 'refusal';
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

export const isUntranslated = (held: GraphValue): held is Untranslated => held.kind === 'refusal';

export function tensorIn(held: GraphValue | undefined): Value {
  if (!held) return invalid('an input is missing');
  return held.kind ? unsupported(held.kind === 'texts' ? 'a tensor of strings' : `a ${held.kind} as an operand`) : held;
}

/** What an operator that deals in more than tensors is given. */
export interface Call {
  node: Operation;
  inputs: GraphValue[];
  attributes: Attributes;
  routine(name: string): Routine;
  run(routine: Routine, given: GraphValue[]): GraphValue[];
}

export type Handler = (call: Call) => GraphValue[] | Untranslated;

/** Throws if any of these was refused. It names all the missing operators at once. */
export function checkTranslated(all: GraphValue[]): void {
  const refusals = new Set(all.filter(isUntranslated));
  for (const { causes } of refusals) for (const cause of causes) refusals.add(cause);
  const missing = new Set([...refusals].flatMap((each) => each.missing ?? []));
  if (missing.size > 0) unsupported(`the operator ${quoted([...missing].sort())}`);
  const errors = [...refusals].flatMap(({ error }) => error ?? []);
  if (!errors[0]) return;
  const reasons = [...new Set(errors.map(({ reason }) => reason))].slice(0, 5);
  throw failure(errors[0].code, reasons.join(' '), errors[0].remedy, errors[0].cause);
}
