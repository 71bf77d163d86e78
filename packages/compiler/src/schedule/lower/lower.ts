import { type OnnxProgram, quoted } from '@inferloom/core';
import type { GraphNode, PlainGraph } from '@inferloom/formats/onnx/graph';
import { refuse } from '../../errors';
import type { FeatureMap, Layer } from '../../program/program';
import { ELEMENTWISE } from './elementwise';
import { roundedOperands } from './integers';
import { addLayer } from './layers';
import { LAYOUT } from './layout';
import { QUANTISED, throughQuantised } from './quantised';
import { detached, HOST_OPERATORS, lowerOnHost } from './tail';
import { BATCH, type Node, type Operator, type Value } from './values';
import { WINDOWS } from './windows';

const OPERATORS: Record<string, Operator> = { ...WINDOWS, ...ELEMENTWISE, ...LAYOUT, ...QUANTISED };

/** Older versions broadcast by other rules. */
const OLDEST_OPSET = 7;
/** The side of the picture that kernels are chosen for, when the model takes any. */
const TYPICAL_SIDE = 320;
const TO_PLANES = [0, 3, 1, 2];

export interface Network {
  /** In the order that they run. The first is the import. */
  layers: Layer[];
  outputs: Map<string, Value>;
  /** Whether the model fixes its batch at 1. */
  isSingle: boolean;
  isChannelsLast: boolean;
}

function liveNodes(nodes: GraphNode[], outputs: string[]): GraphNode[] {
  const needed = new Set(outputs);
  const isLive = (node: GraphNode): boolean => node.outputs.some((name) => name && needed.has(name));
  for (const node of nodes.toReversed()) if (isLive(node)) for (const name of node.inputs) needed.add(name);
  return nodes.filter(isLive);
}

function lowerNode(given: Omit<Node, 'lower'>): Value {
  const node: Node = {
    ...given,
    lower: (op, inputs, attributes = {}) => lowerNode({ ...given, op, inputs, attributes }),
  };
  return throughQuantised(node) ?? OPERATORS[node.op]?.(node) ?? lowerOnHost(node);
}

/** Turns an ONNX graph into layers and a tail, or throws the reason why it is not one that compiles. */
export function lower(graph: PlainGraph, { inputs, outputs, ranges = {} }: OnnxProgram): Network {
  const { opset } = graph;
  const nodes = liveNodes(
    graph.nodes,
    outputs.map(({ name }) => name),
  );
  const isKnown = (op: string): boolean => Object.hasOwn(OPERATORS, op) || Object.hasOwn(HOST_OPERATORS, op);
  const unknown = new Set(nodes.map(({ op }) => op).filter((op) => !isKnown(op)));
  if (unknown.size > 0) refuse(quoted([...unknown]));
  const [port] = inputs;
  // TensorFlow's and Keras's models start by moving the channels, which the import does anyway.
  const readers = nodes.filter((node) => node.inputs.some((name) => name === port?.name));
  const isChannelsLast =
    readers.every(({ op, attributes }) => op === 'Transpose' && String(attributes.perm) === String(TO_PLANES)) &&
    !outputs.some(({ name }) => name === port?.name);
  const [items, channels, height, width] = isChannelsLast
    ? TO_PLANES.map((axis) => port?.shape?.[axis])
    : (port?.shape ?? []);
  if (inputs.length !== 1 || port?.type !== 'float32' || port.shape?.length !== 4 || !channels || (items ?? 1) !== 1)
    return refuse('a model whose input is not one float32 [N,C,H,W]');
  if (outputs.some(({ type }) => type !== 'float32')) refuse('an output that is not float32');
  if (opset < OLDEST_OPSET) refuse(`version ${opset} of the operators`);

  const layers: Layer[] = [];
  const size = [height || TYPICAL_SIDE, width || TYPICAL_SIDE] as const;
  const planes: FeatureMap = { channels, lanes: channels, border: 0, size, isFixed: Boolean(height && width) };
  const imported = addLayer({ layers }, { kind: 'import', input: planes, isChannelsLast });
  const absorbed = new Set(isChannelsLast ? readers : []);
  const starts = [port.name, ...[...absorbed].flatMap((node) => node.outputs)];
  const values = new Map<string, Value>(starts.map((name) => [name, imported]));
  function valueNamed(name: string): Value {
    const array = graph.constant(name);
    return values.get(name) ?? (array ? { kind: 'constant', array } : refuse(`the type or the making of "${name}"`));
  }

  for (const { op, attributes, inputs: names, outputs: results } of nodes.filter((node) => !absorbed.has(node))) {
    const operands = names.map((name) => (name ? valueNamed(name) : undefined));
    const node = { op, attributes, inputs: operands, opset, batch: items ?? BATCH, layers, count: results.length };
    const range = Object.hasOwn(ranges, names[0] ?? '') && ranges[names[0] as string];
    if (range) node.inputs = roundedOperands(node, range);
    // Only a split has more than one output that can be read.
    for (const [index, name] of results.slice(0, op === 'Split' ? undefined : 1).entries())
      values.set(name, lowerNode({ ...node, index }));
  }
  const named = outputs.map(({ name }) => [name, detached(valueNamed(name)) as Value] as const);
  // The tail is plain TypeScript, and no match for ONNX Runtime on a whole model.
  if (layers.length === 1 && named.some(([, value]) => value.kind === 'host'))
    refuse('a model with no layer on feature maps');
  return { layers, outputs: new Map(named), isSingle: items === 1, isChannelsLast };
}
