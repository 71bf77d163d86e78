import { failure, type ModelFiles, quoted, type ReadOptions } from '@inferloom/core';
import { Budget } from '@inferloom/graph/build/budget';
import { sinkTransposes } from '@inferloom/graph/build/sink';
import type { Value } from '@inferloom/graph/build/value';
import { placeholder } from '@inferloom/graph/build/value';
import type { Named } from '@inferloom/graph/build/write';
import { buildModel } from '@inferloom/graph/build/write';
import type { Remedies } from '@inferloom/graph/errors';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { within } from '@inferloom/graph/within';
import type { ReadModel } from '../format';
import { reshaped } from '../shapes';
import { computedType, type Document, parseDocument, readArray, type Variable } from './document';
import { type Part, partOf } from './ends';
import { ELEMENTWISE } from './operators/elementwise';
import { LAYERS } from './operators/layers';
import type { Operator } from './operators/operands';
import { REDUCTION } from './operators/reduction';
import { SHAPES } from './operators/shapes';

export const OPERATORS = new Map(Object.entries({ ...ELEMENTWISE, ...LAYERS, ...REDUCTION, ...SHAPES }));

const REMEDIES: Partial<Remedies> = {
  'unsupported-model': 'See docs/reference/formats/samediff.md for what is. "graph.fetches" may leave that part out.',
};

function inputsOf(variables: Variable[], needs: ReadOptions): Named[] {
  return reshaped(variables, needs.shapes).map((shape, index) => {
    const { name, typeCode } = variables[index] as Variable;
    if (!shape) throw failure('invalid-config', `The input "${name}" has no shape.`, 'Give the model "shapes".');
    return { name, value: placeholder(computedType(typeCode), shape) };
  });
}

function translate({ variables }: Document, part: Part, fed: Named[], budget: Budget): Named[] {
  const values = new Map(fed.map(({ name, value }) => [name, value]));
  function valueNamed(name: string): Value {
    const value = values.get(name) ?? readArray(variables.get(name)?.array ?? invalid(`nothing gives "${name}"`));
    values.set(name, value);
    return value;
  }

  budget.spendLayers(part.operations.length);
  for (const operation of part.operations) {
    const { name, op, sources, results, scalarArray } = operation;
    within(`the ${op} "${name}"`, () => {
      const inputs = [...sources.map(valueNamed), ...(scalarArray ? [readArray(scalarArray)] : [])];
      const input = (index: number): Value => inputs[index] ?? invalid(`it has no input ${index}`);
      const outputs = [(OPERATORS.get(op) as Operator)({ ...operation, x: input(0), inputs, input })].flat();
      budget.spend(inputs, outputs);
      for (const [index, output] of outputs.entries()) values.set(results[index] ?? '', output);
    });
  }
  return part.outputs.map((name) => ({ name, value: valueNamed(name) }));
}

/** Translates the FlatBuffers file that `SameDiff.save` writes. */
export function readSameDiff({ address, bytes }: ModelFiles, needs: ReadOptions): ReadModel {
  const read = (): ReadModel => {
    const document = parseDocument(bytes);
    const part = partOf(document, needs.graph);
    const missing = new Set(part.operations.map(({ op }) => op).filter((op) => !OPERATORS.has(op)));
    if (missing.size > 0) unsupported(`the operator ${quoted([...missing])}`);
    const inputs = inputsOf(
      part.inputs.map((name) => document.variables.get(name) as Variable),
      needs,
    );
    return {
      runnable: buildModel(inputs, sinkTransposes(translate(document, part, inputs, new Budget(bytes.length)))),
    };
  };
  return within(address, read, REMEDIES);
}
