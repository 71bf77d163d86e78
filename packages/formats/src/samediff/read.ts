import { failure, type ModelFiles, quoted, type ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import {
  type Budget,
  invalid,
  type Named,
  type Remedies,
  unsupported,
  type Value,
  within,
} from '@inferloom/graph/build';
import type { ReadModel } from '../format';
import { layerInputs } from '../layer-inputs';
import { reshaped } from '../shapes';
import { tableOf } from '../tables';
import { computedType, type Document, parseDocument, readArray, type Variable } from './document';
import { ELEMENTWISE } from './operators/elementwise';
import { LAYERS } from './operators/layers';
import type { Operator } from './operators/operands';
import { REDUCTION } from './operators/reduction';
import { SHAPES } from './operators/shapes';
import { type Part, partOf } from './part';

export const OPERATORS = tableOf(ELEMENTWISE, LAYERS, REDUCTION, SHAPES);

const REMEDIES: Partial<Remedies> = {
  'unsupported-model': 'See docs/reference/formats/samediff.md for what is. "graph.fetches" may leave that part out.',
};

function inputsOf(variables: Variable[], options: ReadOptions): Named[] {
  return reshaped(variables, options.shapes).map((shape, index) => {
    const { name, typeCode } = variables[index] as Variable;
    if (!shape) throw failure('invalid-config', `The input "${name}" has no shape.`, 'Give the model "shapes".');
    return { name, value: g.placeholder(computedType(typeCode), shape) };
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
      const given = layerInputs(inputs);
      const outputs = [(OPERATORS.get(op) as Operator)({ ...operation, ...given, x: given.input() })].flat();
      budget.spend(inputs, outputs);
      for (const [index, output] of outputs.entries()) values.set(results[index] ?? '', output);
    });
  }
  return part.outputs.map((name) => ({ name, value: valueNamed(name) }));
}

/** Translates the FlatBuffers file that `SameDiff.save` writes. */
export function readSameDiff({ address, bytes }: ModelFiles, options: ReadOptions): ReadModel {
  const read = (): ReadModel => {
    const document = parseDocument(bytes);
    const part = partOf(document, options.graph);
    const missing = new Set(part.operations.map(({ op }) => op).filter((op) => !OPERATORS.has(op)));
    if (missing.size > 0) unsupported(`the operator ${quoted([...missing])}`);
    const variables = part.inputs.map((name) => document.variables.get(name) as Variable);
    const inputs = inputsOf(variables, options);
    const outputs = translate(document, part, inputs, new g.Budget(bytes.length));
    return { runnable: g.buildModel(inputs, g.sinkTransposes(outputs)) };
  };
  return within(address, read, REMEDIES);
}
