import type { Port, Tensor } from '@inferloom/core';
import { quoted, sizeOf } from '@inferloom/core';
import { elementsOf } from '@inferloom/graph/constants';
import type { Constant, Graph } from '@inferloom/graph/graph';
import type { GraphModel } from '@inferloom/graph/model';
import { attributesOf } from '@inferloom/graph/nodes';
import type { Evaluated } from '@inferloom/graph/ops/operator';
import { toView } from '@inferloom/graph/tensor/convert';
import { refuse } from '../../errors';
import type { Program } from '../../program/program';
import { lazyArray, loadReference } from '../../program/reference';
import { ELEMENTWISE } from './elementwise';
import { roundedOperands } from './integers';
import { LAYOUT } from './layout';
import { QUANTISED, throughQuantised } from './quantised';
import { lowerToReference } from './reference';
import { importOf, movesChannelsFirst, tensorOf } from './tensors';
import type { Builder, ConstantValue, InputValue, Lowering, Node, Value } from './values';
import { WINDOWS } from './windows';

const LOWERINGS: Record<string, Lowering> = { ...WINDOWS, ...ELEMENTWISE, ...LAYOUT, ...QUANTISED };

/** Older versions broadcast by other rules. */
const OLDEST_OPSET = 7;
/** The length that kernels are chosen for, on a free axis other than the first. */
const TYPICAL_LENGTH = 320;

function lowerNode(given: Omit<Node, 'lower'>): Value {
  const node: Node = {
    ...given,
    lower: (op, inputs, attributes = {}) => lowerNode({ ...given, op, inputs, attributes }),
  };
  return throughQuantised(node) ?? LOWERINGS[node.op]?.(node) ?? lowerToReference(node);
}

function liveNodes({ nodes }: Graph, outputs: Port[]): Graph['nodes'] {
  const needed = new Set(outputs.map(({ name }) => name));
  const isLive = (node: Graph['nodes'][0]): boolean => node.outputs.some((name) => name && needed.has(name));
  for (const node of nodes.toReversed()) if (isLive(node)) for (const name of node.inputs) needed.add(name);
  return nodes.filter(isLive);
}

/** Float weights are left where they lie until something asks for them whole. */
function constantValue(stored?: Constant): ConstantValue | undefined {
  if (!stored) return undefined;
  const { type, shape, bytes, blocks } = stored;
  if (type === 'float32' ? !blocks && bytes?.length !== 4 * sizeOf(shape) : !elementsOf(stored)) return undefined;
  const array = lazyArray(
    type as Evaluated['type'],
    shape,
    () => toView({ type, shape, data: elementsOf(stored) } as Tensor).data,
  );
  return { kind: 'constant', array, stored };
}

function inputValue({ type, shape }: Port, index: number): InputValue {
  return {
    kind: 'input',
    always: shape && { type, shape: shape.map((length, axis) => length ?? `input${index}.${axis}`) },
    typical: shape && { type, shape: shape.map((length, axis) => length ?? (axis === 0 ? 1 : TYPICAL_LENGTH)) },
  };
}

/** Gives each node a kernel of its own, and each input and output a tensor. It rejects with what it does not cover. */
export async function lower({
  graph,
  inputs,
  outputs,
  ranges = {},
}: GraphModel): Promise<[Builder, Program['tensors']]> {
  const { opset } = graph;
  const nodes = liveNodes(graph, outputs);
  // A reduction has a layer only over the height and width.
  const ops = [...new Set(nodes.map(({ op }) => op))];
  const others = ops.filter((op) => !Object.hasOwn(LOWERINGS, op) || op.startsWith('Reduce'));
  const builder: Builder = {
    kernels: [],
    operators: await loadReference(others),
    tensors: new Map(),
    imports: new Map(),
  };
  const unknown = others.filter((op) => !builder.operators[op]?.evaluate);
  if (unknown.length > 0) refuse(quoted(unknown));
  for (const { type } of [...inputs, ...outputs])
    if (/string|float16/.test(type)) refuse(`an input or output of ${type}`);
  if (opset < OLDEST_OPSET) refuse(`version ${opset} of the operators`);

  const values = new Map<string, Value>();
  const tensors: Program['tensors'] = new Map();
  for (const [index, port] of inputs.entries()) {
    const value = inputValue(port, index);
    tensors.set(port.name, tensorOf(builder, value));
    // An image is imported at once, so that layers do its scaling too.
    const isChannelsLast = nodes.every(
      (node) => !node.inputs.includes(port.name) || movesChannelsFirst(node.op, node.attributes),
    );
    const isImage = port.shape?.length === 4 && !isChannelsLast;
    values.set(port.name, (isImage && importOf(builder, value)) || value);
  }
  function valueNamed(name: string): Value {
    const value = values.get(name) ?? constantValue(graph.constants.get(name));
    values.set(name, value ?? refuse(`the type or the making of "${name}"`));
    return value as Value;
  }

  for (const given of nodes) {
    const { op, inputs: names, outputs: results } = given;
    const operands = names.map((name) => (name ? valueNamed(name) : undefined));
    const node = { op, attributes: attributesOf(given), inputs: operands, opset, builder, count: results.length };
    const range = Object.hasOwn(ranges, names[0] ?? '') && ranges[names[0] as string];
    if (range) node.inputs = roundedOperands(node, range);
    // Only a split has more than one output that can be read.
    for (const [index, name] of results.slice(0, op === 'Split' ? undefined : 1).entries())
      values.set(name, lowerNode({ ...node, index }));
  }
  for (const { name } of outputs) if (!tensors.has(name)) tensors.set(name, tensorOf(builder, valueNamed(name)));
  return [builder, tensors];
}
