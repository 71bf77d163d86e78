// The layers that ONNX Runtime's optimisers fuse.
import { ONNX_TYPES } from '../../element-types';
import type { Attributes } from '../../graph';
import { attributesOf } from '../../nodes';
import { count } from '../../ops/dims';
import type { Expansion, Writer } from './writer';

const EPSILON = { float: 1e-12 };

const gelu =
  (approximate: string): Expansion =>
  ({ inputs: [x = '', bias] }, writer) => [writer.op('Gelu', [writer.plus(x, bias)], { approximate })];

const quickGelu: Expansion = (node, writer) => {
  const [[x = ''], { alpha = 1.702 }] = [node.inputs, attributesOf<{ alpha: number }>(node)];
  return [writer.op('Mul', [x, writer.op('Sigmoid', [writer.op('Mul', [x, writer.scalar(alpha)])])])];
};

const skipLayerNormalization: Expansion = ({ inputs, attributes: { epsilon = EPSILON } }, writer) => {
  const [x = '', skip, scale = '', shift = '', bias] = inputs;
  const sum = writer.plus(writer.plus(x, bias), skip);
  return [writer.op('LayerNormalization', [sum, scale, shift], { epsilon }), undefined, undefined, sum];
};

/** Its second output is the number of tokens that the mask keeps in each text. */
const embedLayerNormalization: Expansion = ({ inputs, attributes: { epsilon = EPSILON } }, writer) => {
  const [ids = '', segmentIds, words = '', places = '', segments = '', scale = '', shift = '', mask, placeIds] = inputs;
  const place = writer.op('Gather', [places, placeIds || writer.positions(ids, 1)]);
  const segment = segmentIds && writer.op('Gather', [segments, segmentIds]);
  const sum = writer.plus(writer.plus(writer.op('Gather', [words, ids]), place), segment);
  const lengths = mask && writer.op('ReduceSum', [mask, writer.integers([1])], { keepdims: 0 });
  return [writer.op('LayerNormalization', [sum, scale, shift], { epsilon }), lengths, sum];
};

const fusedConv: Expansion = (node, writer) => {
  const { activation: op = 'Identity', activation_params: _, ...attributes } = node.attributes;
  const { activation_params: parameters = [] } = attributesOf<{ activation_params: number[] }>(node);
  const sum = writer.plus(writer.op('Conv', node.inputs.slice(0, 3), attributes), node.inputs[3]);
  if (op === 'Clip') return [writer.op(op, [sum, ...parameters.map((bound) => writer.scalar(bound))])];
  const named: Attributes = Object.fromEntries(parameters.map((float, at) => [at === 0 ? 'alpha' : 'beta', { float }]));
  return [writer.op(String(op), [sum], named)];
};

const fusedMatMul: Expansion = (node, writer) => {
  const attributes = attributesOf<Record<string, number>>(node);
  const [a, b] = ['A', 'B'].map((side, at) => {
    const [name = '', isSwapped, isBatchMoved] = [
      node.inputs[at],
      attributes[`trans${side}`],
      attributes[`transBatch${side}`],
    ];
    const rank = writer.operands.get(name)?.shape.length;
    if ((!isSwapped && !isBatchMoved) || rank === 1) return name;
    if (!rank) return undefined;
    const order = isBatchMoved ? [...count(rank - 2, 1), 0, rank - 1] : count(rank);
    return writer.op('Transpose', [name], {
      perm: isSwapped ? [...order.slice(0, -2), ...order.slice(-2).reverse()] : order,
    });
  });
  if (!a || !b) return undefined;
  const [product, { alpha = 1 }] = [writer.op('MatMul', [a, b]), attributes];
  return [alpha === 1 ? product : writer.op('Mul', [product, writer.scalar(alpha)])];
};

/** In the form that `dequantiseDynamicProducts` looks for. */
function integerProduct(inputs: (string | undefined)[], writer: Writer): string[] {
  const [a = '', b = '', aScale = '', bScale = '', aZero = '', bZero = '', bias] = inputs;
  const sums = writer.op('Cast', [writer.op('MatMulInteger', [a, b, aZero, bZero])], { to: ONNX_TYPES.float32 });
  return [writer.plus(writer.op('Mul', [sums, writer.op('Mul', [aScale, bScale])]), bias)];
}

const dynamicProduct: Expansion = ({ inputs: [x = '', b, bScale, bZero, bias] }, writer) => {
  const [a, aScale, aZero] = writer.several('DynamicQuantizeLinear', [x], {}, 3);
  return integerProduct([a, b, aScale, bScale, aZero, bZero, bias], writer);
};

export const LAYER_EXPANSIONS: Record<string, Expansion> = {
  'com.microsoft.Gelu': gelu('none'),
  'com.microsoft.BiasGelu': gelu('none'),
  'com.microsoft.FastGelu': gelu('tanh'),
  'com.microsoft.QuickGelu': quickGelu,
  'com.microsoft.SkipLayerNormalization': skipLayerNormalization,
  'com.microsoft.EmbedLayerNormalization': embedLayerNormalization,
  'com.microsoft.FusedConv': fusedConv,
  'com.microsoft.FusedMatMul': fusedMatMul,
  'com.microsoft.MatMulIntegerToFloat': ({ inputs }, writer) => integerProduct(inputs, writer),
  'com.microsoft.DynamicQuantizeMatMul': dynamicProduct,
};
