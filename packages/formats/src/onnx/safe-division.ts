import { create } from '@bufbuild/protobuf';
import type { OnnxProgram } from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { edited, intAttribute } from './draft';
import { decodeGraph, isStandard } from './graph';
import { AttributeSchema, type Graph, type Node, NodeSchema } from './onnx_pb';
import { modelOf, programOf } from './program';
import { learnFrom, learnStart, type ValueFacts } from './value-facts';

const TENSOR_ATTRIBUTE = 4;
/** The first in which Equal, And and Add broadcast. */
const LEAST_OPSET = 7;
/** The least number, and −1. Narrower integers are divided as int32, and do not overflow. */
const OVERFLOWING = {
  [ONNX_TYPES.int32]: [Int32Array.of(-(2 ** 31)), Int32Array.of(-1)],
  [ONNX_TYPES.int64]: [BigInt64Array.of(-(2n ** 63n)), BigInt64Array.of(-1n)],
};

const isDivision = (node: Node): boolean => isStandard(node) && ['Div', 'Mod'].includes(node.opType);
const hasDivision = ({ node }: Graph): boolean =>
  node.some((each) => isDivision(each) || each.attribute.some(({ g }) => g && hasDivision(g)));

/**
 * ONNX Runtime divides the least integer by −1 as it is, which is SIGFPE on x86 and a trap in WASM. This makes the
 * divisor 1 for just that pair, so the quotient wraps round and the remainder is 0, as in NumPy. It leaves alone a model
 * whose inputs' values cannot reach such a division.
 */
export function withSafeDivision(program: OnnxProgram): OnnxProgram {
  const model = modelOf(program);
  if (!model.graph || !hasDivision(model.graph)) return program;
  const { opset, constant } = decodeGraph(program);
  let guards = 0;

  function visit(graph: Graph, outer?: ValueFacts): Graph {
    const facts = learnStart(graph, outer);
    const node = graph.node.flatMap((given) => {
      const attribute = given.attribute.map((each) => (each.g ? edited(each, { g: visit(each.g, facts) }) : each));
      const own = edited(given, { attribute });
      learnFrom(own, facts);
      const [output = '', divisor = ''] = [own.output[0], own.input[1]];
      const type = facts.types.get(output) ?? 0;
      const isAtRisk = isDivision(own) && type in OVERFLOWING && facts.fed.has(output);
      if (!isAtRisk || constant(divisor)?.data.includes(-1) === false) return own;
      return guarded(own, type, `inferloom/division${guards++}`);
    });
    return edited(graph, { node });
  }

  const graph = visit(model.graph);
  if (guards === 0 || opset < LEAST_OPSET) return program;
  const { inputs, outputs, batched, externalData } = program;
  return programOf(edited(model, { graph }), { inputs, outputs, batched, externalData });
}

function guarded(division: Node, dataType: number, stem: string): Node[] {
  const [dividend = '', divisor = ''] = division.input;
  const nodes: Node[] = [];
  const add = (opType: string, input: string[], attribute: Node['attribute'] = []): string => {
    const name = `${stem}/${nodes.length}`;
    nodes.push(create(NodeSchema, { opType, input, output: [name], attribute }));
    return name;
  };
  const [least = '', minusOne = ''] = (OVERFLOWING[dataType] ?? []).map(({ buffer }) => {
    const t = { dataType, rawData: new Uint8Array(buffer) };
    return add('Constant', [], [create(AttributeSchema, { name: 'value', type: TENSOR_ATTRIBUTE, t })]);
  });
  const overflows = add('And', [add('Equal', [dividend, least]), add('Equal', [divisor, minusOne])]);
  const one = add('Cast', [overflows], [intAttribute('to', dataType)]);
  const safe = add('Add', [divisor, add('Add', [one, one])]);
  return [...nodes, edited(division, { input: [dividend, safe] })];
}
