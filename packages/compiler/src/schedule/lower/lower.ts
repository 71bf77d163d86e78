import { InferloomError, type Port, sizeOf, type Tensor } from '@inferloom/core';
import { elementsOf } from '@inferloom/graph/constants';
import type { Constant, Graph, Node as GraphNode } from '@inferloom/graph/graph';
import type { GraphModel } from '@inferloom/graph/model';
import { attributesOf, readsIn } from '@inferloom/graph/nodes';
import { isKnown } from '@inferloom/graph/ops/dims';
import type { Call, Evaluated } from '@inferloom/graph/ops/operator';
import { toView } from '@inferloom/graph/tensor/convert';
import { refuse, refusedAt } from '../../errors';
import type { Program } from '../../program/program';
import { lazyArray } from '../../program/reference';
import { roundedOperands } from './integers';
import { lowerToReference } from './reference';
import { importOf, tensorOf } from './tensors';
import type { Builder, ConstantValue, InputValue, Node, Rules, Value } from './values';

export interface Lowered extends Pick<Rules, 'refine'> {
  builder: Builder;
  tensors: Program['tensors'];
}

/** Older versions broadcast by other rules. */
const OLDEST_OPSET = 7;
/** The version of the nodes that lowerings write. */
const OWN_OPSET = 17;
/** The lengths that kernels are chosen for, on a free axis other than the first: of an image, and of a sequence. */
const [TYPICAL_SIDE, TYPICAL_TOKENS] = [320, 40];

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

/** A pipeline holds float16 as float32. */
function inputValue({ type: given, shape }: Port, index: number, hasTokens: boolean): InputValue {
  const type = given === 'float16' ? 'float32' : given;
  const typical = hasTokens && shape?.length !== 4 ? TYPICAL_TOKENS : TYPICAL_SIDE;
  return {
    kind: 'input',
    always: shape && { type, shape: shape.map((length, axis) => length ?? `input${index}.${axis}`) },
    typical: shape && { type, shape: shape.map((length, axis) => length ?? (axis === 0 ? 1 : typical)) },
  };
}

/** An image is imported at once, so that layers do its scaling too. */
function imageLayout({ name, shape }: Port, { nodes }: Graph): 'nchw' | 'nhwc' | undefined {
  if (shape?.length !== 4) return undefined;
  const isTransposed = ({ op, inputs, attributes }: GraphNode): boolean =>
    !inputs.includes(name) || (op === 'Transpose' && String(attributes.perm) === '0,3,1,2');
  const hasFew = (axis: number): boolean => (shape[axis] ?? Infinity) <= 4;
  return nodes.every(isTransposed) || (hasFew(3) && !hasFew(1)) ? 'nhwc' : 'nchw';
}

/** Gives each node a kernel of its own, and each input and output a tensor. It throws what it does not cover. */
export function lower({ graph, inputs, outputs, ranges = {} }: GraphModel, rules: Rules): Lowered {
  const { opset } = graph;
  if ([...inputs, ...outputs].some(({ type }) => type === 'string')) refuse('an input or output of string');
  if (opset < OLDEST_OPSET) refuse(`version ${opset} of the operators`);

  const builder: Builder = {
    kernels: [],
    checks: [],
    operators: rules.operators,
    tensors: new Map(),
    forms: new Map(),
    equals: new Map(),
    declared: new Map(),
  };
  function lowerNode(call: Call & Pick<Node, 'op' | 'inputs'>): Value {
    const node: Node = {
      ...call,
      builder,
      lower: (op, inputs, attributes = {}) =>
        lowerNode({ op, inputs, attributes, opset: OWN_OPSET, index: 0, count: 1 }),
      again: (inputs) => lowerNode({ ...call, inputs }),
    };
    return rules.lower(node) ?? lowerToReference(node);
  }

  const values = new Map<string, Value>();
  const tensors: Program['tensors'] = new Map();
  const hasTokens = inputs.some(({ type, shape }) => shape?.length === 2 && !type.startsWith('float'));
  for (const [index, port] of inputs.entries()) {
    const [value, layout] = [inputValue(port, index, hasTokens), imageLayout(port, graph)];
    const names = graph.inputs.find(({ name }) => name === port.name)?.shape;
    for (const [axis, dim] of value.always?.shape.entries() ?? [])
      if (!isKnown(dim)) builder.declared.set(dim, names?.[axis] || dim);
    tensors.set(port.name, tensorOf(builder, value));
    values.set(port.name, (layout && importOf(builder, value, layout)) || value);
  }
  function valueNamed(name: string): Value {
    const value = values.get(name) ?? constantValue(graph.constants.get(name));
    values.set(name, value ?? refuse(`the type or the making of "${name}"`));
    return value as Value;
  }

  const read = new Set(readsIn(graph));
  for (const each of graph.nodes) {
    const { op, inputs: names, outputs: results } = each;
    try {
      const operands = names.map((name) => (name ? valueNamed(name) : undefined));
      const node = { builder, op, attributes: attributesOf(each), inputs: operands, opset, count: results.length };
      const range = Object.hasOwn(ranges, names[0] ?? '') && ranges[names[0] as string];
      if (range) node.inputs = roundedOperands(node, range);
      for (const [index, name] of results.entries())
        if (name && read.has(name)) values.set(name, lowerNode({ ...node, index }));
    } catch (thrown) {
      throw thrown instanceof InferloomError ? refusedAt(thrown, each) : thrown;
    }
  }
  for (const { name } of outputs) if (!tensors.has(name)) tensors.set(name, tensorOf(builder, valueNamed(name)));
  return { builder, tensors, refine: rules.refine };
}
