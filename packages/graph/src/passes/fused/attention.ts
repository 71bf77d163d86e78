// Attention with no cache of earlier tokens, as exporters spell it out.
import { ONNX_TYPES } from '../../element-types';
import { attributesOf } from '../../nodes';
import { type Dim, isKnown, mayEqual, quotient } from '../../ops/dims';
import type { Expansion, Writer } from './writer';

const HEADS_FIRST = { perm: [0, 2, 1, 3] };

/** From [batch, tokens, heads × depth] to [batch, heads, tokens, depth]. */
const splitHeads = (writer: Writer, value: string, heads: number, depth: number): string =>
  writer.op('Transpose', [writer.op('Reshape', [value, writer.integers([0, 0, heads, depth])])], HEADS_FIRST);

const joinHeads = (writer: Writer, value: string): string =>
  writer.op('Reshape', [writer.op('Transpose', [value], HEADS_FIRST), writer.integers([0, 0, -1])]);

/** What is added to the scores: 0 where a key may be seen, and else `penalty`. */
const penalties = (writer: Writer, isSeen: string, penalty = -Infinity): string =>
  writer.op('Where', [isSeen, writer.scalar(0), writer.scalar(penalty)]);

/** The softmax of the scores. Each mask is added to them. */
function weightsOf(
  writer: Writer,
  [q = '', k = '']: string[],
  scale: number,
  masks: string[],
  isCausal?: number,
): string {
  const product = writer.op('MatMul', [q, writer.op('Transpose', [k], { perm: [0, 1, 3, 2] })]);
  let scores = masks.reduce((sum, mask) => writer.plus(sum, mask), writer.op('Mul', [product, writer.scalar(scale)]));
  if (isCausal) {
    const rows = writer.op('Reshape', [writer.positions(q, 2), writer.integers([-1, 1])]);
    scores = writer.plus(scores, penalties(writer, writer.op('LessOrEqual', [writer.positions(k, 2), rows])));
  }
  return writer.op('Softmax', [scores], { axis: 3 });
}

const standard: Expansion = (node, writer) => {
  const attributes = attributesOf<Record<string, number>>(node);
  const { q_num_heads: heads = 0, softcap, left_window_size: left = -1, right_window_size: right = -1 } = attributes;
  const [mask = '', ...cache] = node.inputs.slice(3);
  const isJoined = writer.operands.get(node.inputs[0] ?? '')?.shape.length === 3;
  if (softcap || Math.max(left, right) >= 0 || cache.some(Boolean) || (isJoined && heads !== attributes.kv_num_heads))
    return undefined;
  const operands = node.inputs.slice(0, 3).map((name) => {
    const depth = quotient(writer.operands.get(name)?.shape[2] ?? '', heads);
    return isJoined && isKnown(depth) ? splitHeads(writer, name, heads, depth) : name;
  });
  const [q = [], k = [], v = []] = operands.map((name) => writer.operands.get(name)?.shape);
  const [depth, given] = [q[3], writer.operands.get(mask)];
  const fits = [k, v].every((shape) => shape.length === 4 && shape[1] === q[1]);
  if (!fits || !isKnown(depth) || (mask && !(given && mayEqual(given.shape.at(-1), k[2])))) return undefined;

  const masks = [given?.type === 'bool' ? penalties(writer, mask) : mask];
  const weights = weightsOf(writer, operands, attributes.scale ?? depth ** -0.5, masks, attributes.is_causal);
  // A query that may see no key gives zeros.
  const safe = mask ? writer.op('Where', [writer.op('IsNaN', [weights]), writer.scalar(0), weights]) : weights;
  const result = writer.op('MatMul', [safe, operands[2] as string]);
  return [isJoined ? joinHeads(writer, result) : result];
};

/** Which keys are seen, on four axes. The mask has each text's length, or a flag for each key or for each pair of tokens. */
function seenKeys(writer: Writer, x: string, mask: string): string | undefined {
  const [[batch] = [], shape = []] = [x, mask].map((name) => writer.operands.get(name)?.shape) as (Dim[] | undefined)[];
  const wide = writer.op('Cast', [mask], { to: ONNX_TYPES.int64 });
  if (shape.length === 1 && shape[0] === batch)
    return writer.op('Less', [writer.positions(x, 1), writer.op('Reshape', [wide, writer.integers([-1, 1, 1, 1])])]);
  if (shape.length !== 2 && shape.length !== 3) return undefined;
  const flags = writer.op('Unsqueeze', [wide, writer.integers(shape.length === 2 ? [1, 2] : [1])]);
  return writer.op('Greater', [flags, writer.integers([0], [])]);
}

type Contributed = Record<'num_heads' | 'unidirectional' | 'do_rotary' | 'scale' | 'mask_filter_value', number>;

/** ONNX Runtime's, which projects its input to the queries, keys and values too. */
const contributed: Expansion = (node, writer) => {
  const attributes = attributesOf<Contributed & { qkv_hidden_sizes: number[] }>(node);
  const { num_heads: heads = 0, scale, mask_filter_value: penalty = -10_000 } = attributes;
  const [x = '', matrix = '', bias, mask, past, extra = ''] = node.inputs;
  const third = Number(writer.operands.get(matrix)?.shape[1]) / 3;
  const depths = (attributes.qkv_hidden_sizes ?? [third, third, third]).map((width) => width / heads);
  const isSeen = mask && seenKeys(writer, x, mask);
  if (past || attributes.do_rotary || depths.length !== 3 || !depths.every(Number.isInteger) || (mask && !isSeen))
    return undefined;

  const projected = writer.plus(writer.op('MatMul', [x, matrix]), bias);
  let end = 0;
  const operands = depths.map((depth) => {
    const start = end;
    end += depth * heads;
    const part = writer.op('Slice', [projected, ...[start, end, 2].map((each) => writer.integers([each]))]);
    return splitHeads(writer, part, heads, depth);
  });
  const masks = [isSeen ? penalties(writer, isSeen, penalty) : '', extra];
  const weights = weightsOf(writer, operands, scale || (depths[0] as number) ** -0.5, masks, attributes.unidirectional);
  return [joinHeads(writer, writer.op('MatMul', [weights, operands[2] as string]))];
};

export const ATTENTION_EXPANSIONS: Record<string, Expansion> = {
  Attention: standard,
  'com.microsoft.Attention': contributed,
};
