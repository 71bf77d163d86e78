import { quoted, type ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Dim, invalid, isKnown, type Named, unsupported, within } from '@inferloom/graph/build';
import type { GraphModel } from '@inferloom/graph/model';
import { keepsItemsApart } from '../batch';
import { reshaped } from '../shapes';
import { readConstant, typeOf } from './constants';
import type { Tensor } from './document';
import { OPERATORS } from './operators/all';
import { Operands, type Operator } from './operators/operands';
import type { Part } from './part';
import { fromResult, fromStored, quantisationOf, type Translated } from './quantisation';

/** `batch` is given to each input whose first length is free. */
function inputsOf(part: Part, options: ReadOptions, batch?: Dim): Named[] {
  const described = part.inputs.map((input) => ({ ...input, shape: input.tensor.signature }));
  const shapes = reshaped(described, options.shapes);
  return part.inputs.map(({ name, aliases, tensor, isReal }, at) =>
    within(`the input "${name}"`, () => {
      const type = quantisationOf(tensor) && isReal ? 'float32' : typeOf(tensor);
      return { name, aliases, value: g.placeholder(type, shapes[at] ?? [], batch) };
    }),
  );
}

/** The part's outputs, for a value of each of its inputs. */
export function translate(part: Part, inputs: Pick<Named, 'value'>[], options: ReadOptions, bytes: number): Named[] {
  const budget = new g.Budget(bytes);
  const values = new Map<Tensor, Translated>();
  for (const [at, { name, tensor }] of part.inputs.entries()) {
    within(`the input "${name}"`, () => {
      if (values.has(tensor)) invalid('it is listed twice');
      values.set(tensor, fromResult(inputs[at]?.value as g.Value, tensor));
    });
  }
  function read(tensor: Tensor): Translated {
    const value = values.get(tensor) ?? fromStored(readConstant(tensor, budget), quantisationOf(tensor, true));
    values.set(tensor, value);
    return value;
  }

  budget.spendLayers(part.operations.length);
  for (const operation of part.operations) {
    within(`the ${operation.op} that gives "${operation.outputs[0]?.name}"`, () => {
      const given = operation.inputs.map((tensor) => tensor && read(tensor));
      const results = [(OPERATORS.get(operation.op) as Operator)(new Operands(operation, given))].flat();
      if (results.length !== operation.outputs.length) invalid(`it has ${operation.outputs.length} outputs`);
      const stored = given.flatMap((each) => each?.stored ?? []);
      budget.spend(stored, results);
      for (const [at, tensor] of operation.outputs.entries())
        if (!values.has(tensor)) values.set(tensor, fromResult(results[at] as g.Value, tensor));
    });
  }
  // A step that asks for the activation wants probabilities, which the integers only stand for.
  return part.outputs.map(({ name, aliases, tensor, isReal }) => ({
    name,
    aliases,
    value: read(tensor)[isReal || options.activation ? 'real' : 'stored'],
  }));
}

/** No file says that its inputs share a first length, so this tries a translation in which they do. */
function takesBatches(part: Part, options: ReadOptions, bytes: number): boolean {
  const batch = g.unknown();
  try {
    return keepsItemsApart(translate(part, inputsOf(part, options, batch), options, bytes), batch);
  } catch {
    return false;
  }
}

export function checkOperators(part: Part): void {
  const missing = new Set(part.operations.map(({ op }) => op).filter((op) => !OPERATORS.has(op)));
  if (missing.size > 0) unsupported(`the operator ${quoted([...missing])}`);
}

export function runnableFor(part: Part, options: ReadOptions, bytes: number): GraphModel {
  checkOperators(part);
  const inputs = inputsOf(part, options);
  const runnable = g.buildModel(inputs, g.sinkTransposes(translate(part, inputs, options, bytes)));
  if (inputs.length > 1 && inputs.every(({ value }) => value.shape.length > 0 && !isKnown(value.shape[0])))
    runnable.batched = takesBatches(part, options, bytes);
  return runnable;
}
