import { type OnnxProgram, quoted } from '@inferloom/core';
import type { PlainGraph } from '@inferloom/formats/onnx/graph';
import type { FeatureMap, Network } from '../network';
import { filled, NetworkBuilder, refuse, type Value } from './builder';
import { OPERATORS } from './operators';

/** Older versions broadcast by other rules. */
const OLDEST_OPSET = 7;

/** Turns an ONNX graph into fused layers, or throws the reason why it is not one that compiles. */
export function lower(graph: PlainGraph, { inputs, outputs }: OnnxProgram): Network {
  const unknown = new Set(graph.nodes.map(({ op }) => op).filter((op) => !Object.hasOwn(OPERATORS, op)));
  if (unknown.size > 0) refuse(quoted([...unknown]));
  const [port] = inputs;
  const [batch, channels, height, width] = port?.shape ?? [];
  if (inputs.length !== 1 || port?.type !== 'float32' || port.shape?.length !== 4 || !channels || (batch ?? 1) !== 1) {
    return refuse('a model whose input is not one float32 [N,C,H,W]');
  }
  if (graph.opset < OLDEST_OPSET) refuse(`version ${graph.opset} of the operators`);

  const readers = new Map<string, number>();
  for (const name of [...graph.nodes.flatMap((node) => node.inputs), ...outputs.map((output) => output.name)]) {
    readers.set(name, (readers.get(name) ?? 0) + 1);
  }
  const values = new Map<string, Value>();
  const define = (name: string, value: Value): void =>
    void values.set(name, { ...value, isSole: value.isSole && readers.get(name) === 1 });
  const valueNamed = (name = ''): Value => values.get(name) ?? refuse(`the way that "${name}" is made`);

  const network = new NetworkBuilder();
  const planes: FeatureMap = {
    channels,
    lanes: channels,
    border: 0,
    size: height && width ? [height, width] : undefined,
  };
  const picture = network.add({ kind: 'import', input: planes, scale: filled(channels, 1), bias: filled(channels, 0) });
  define(port.name, picture);
  for (const {
    op,
    inputs: names,
    outputs: [name = ''],
    attributes,
  } of graph.nodes) {
    const result = OPERATORS[op]?.({
      network,
      attributes,
      isSingle: batch === 1,
      has: (index) => Boolean(names[index]),
      isConstant: (index) => !values.has(names[index] ?? ''),
      value: (index = 0) => valueNamed(names[index]),
      constant: (index) =>
        graph.constant(names[index] ?? '') ?? refuse(`${op} with an operand that is computed, external or not float32`),
    });
    define(name, result as Value);
  }

  // A dense convolution reads single floats, so a picture's three channels need no padding for it.
  const { layers } = network;
  if (layers.every(({ kind, input, other }) => other !== picture.map && (input !== picture.map || kind === 'conv')))
    picture.map.lanes = channels;
  return { layers, outputs: new Map(outputs.map(({ name }) => [name, valueNamed(name)])) };
}
