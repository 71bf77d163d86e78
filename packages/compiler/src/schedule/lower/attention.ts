// Attention, however an exporter spells it out.
//
// The product of two maps' heads is lowered as any other node is, but it is also recorded as
// scores. Scaling, masking, reshaping and softmax carry that record on. If a product with a third map follows, the record
// becomes one layer, and the kernels of those nodes are left with no reader.

import { axisIn, isKnown, product, unknown } from '@inferloom/graph/ops/dims';
import type { FeatureMap } from '../../program/buffers';
import { FILL, type Heads } from '../../program/kernels';
import { resized } from '../../program/sizes';
import { BATCH, type Factor, HEIGHT, isChannels, WIDTH } from '../../program/views';
import { headsOf, headsView, leadingOf, type Operand, operandFrom, operandsFrom, splitHeads, swapLast } from './heads';
import { addLayer } from './layers';
import { rootOf } from './tensors';
import { integers, type MapValue, type Node, once, operandOf, scalar, scalarIn, type Value } from './values';
import { isAlike, viewOf } from './views';

interface Scores {
  queries: Operand;
  keys: Operand;
  /** Of a map that no layer writes: a channel for each head, a row for each query and a column for each key. */
  view: MapValue;
  scale: number;
  mask?: Value;
  fills?: boolean;
  stage: 'logits' | 'weights' | 'isNaN' | 'weightsOrZeros';
}

const scoresOf = ({ builder }: Node, value?: Value) =>
  (value && builder.forms.get(value)?.scores) as Scores | undefined;

/** Exporters scale the queries and the keys, which would copy them out of a map that they share. */
function unscaled({ builder }: Node, value?: Value): [Value | undefined, number] {
  return ((value && builder.forms.get(value)?.unscaled) as [Value, number] | undefined) ?? [value, 1];
}

function startScores(node: Node): Scores | undefined {
  const [[a, first], [b, second]] = [unscaled(node, node.inputs[0]), unscaled(node, node.inputs[1])];
  if (!a || !b || b.kind === 'constant' || (operandOf(b)?.shape.length ?? 0) < 2) return undefined;
  const [queries, keys] = operandsFrom(node, a, swapLast(node, b));
  const leading = queries && keys && queries.depth === keys.depth && leadingOf(queries.leading, keys.leading);
  if (!leading) return undefined;
  const maps = [queries.map, keys.map];
  const [batch] = maps.map(({ shape }) => shape[0]).filter((dim) => dim !== 1);
  const lengths = maps.map(({ shape }) => product(shape.slice(2)));
  const map: FeatureMap = {
    layout: 'nhwc',
    shape: [batch ?? 1, queries.count, ...lengths],
    channels: queries.count,
    batch: Math.max(queries.map.batch, keys.map.batch),
    size: resized([queries.map.size, keys.map.size], { kind: 'scores' }),
    isFixed: lengths.every(isKnown),
    origin: { maps, rule: { kind: 'scores' }, broadcasts: 'batch' },
  };
  return { queries, keys, view: viewOf(map, [...leading, [HEIGHT], [WIDTH]]), scale: first * second, stage: 'logits' };
}

/** Whether the scores' last two axes are these. */
const endsWith = ({ view: { map, axes } }: Scores, ...last: Factor[]): boolean =>
  isAlike(
    axes.slice(-2),
    viewOf(
      map,
      last.map((factor) => [factor]),
    ).axes,
  );

function withMask(node: Node, scores: Scores, given: Value | undefined): Scores | undefined {
  const { op, lower } = node;
  const { axes, map } = scores.view;
  const shape = operandOf(given)?.shape;
  if (scores.stage !== 'logits' || !endsWith(scores, HEIGHT, WIDTH) || !shape || shape.length > axes.length)
    return undefined;
  if (axes.length > 4 || ((shape.at(-1) ?? 1) === 1 && map.shape[3] !== 1)) return undefined;
  if (axes.length === 4 && (axes[0]?.some(isChannels) || axes[1]?.includes(BATCH))) return undefined;
  const isMerged = axes.length === 3 && shape.length === 3 && shape[0] !== 1;
  // The kernel must know whether each head has a mask of its own, so a free number of them is made that of the heads.
  const hasFreeHeads = axes.length === 4 && !isKnown(shape.at(-3) ?? 1);
  const whole = hasFreeHeads ? lower('Expand', [given, integers([map.channels, 1, 1])]) : given;
  const mask = isMerged ? splitHeads(node, given, map.channels) : whole;
  if (!scores.mask) return { ...scores, mask };
  if (op === 'Add') return { ...scores, mask: lower('Add', [scores.mask, mask]) };
  // A fill replaces the earlier mask too. Their sum could overflow, and make NaN of a row that is all masked.
  return { ...scores, mask: lower('Where', [lower('Less', [mask, scalar(0)]), mask, scores.mask]) };
}

/** The record after one more node, if that is a step of attention. */
function advance(node: Node, scores: Scores, at: number): Scores | undefined {
  const { op, inputs, attributes, opset, lower } = node;
  const { stage, view } = scores;
  const other = inputs[1 - at];
  if (op === 'Add') return withMask(node, scores, other);
  if (op === 'Mul' || (op === 'Div' && at === 0)) {
    const factor = stage === 'logits' && !scores.mask ? scalarIn(other) : undefined;
    return factor ? { ...scores, scale: op === 'Mul' ? scores.scale * factor : scores.scale / factor } : undefined;
  }
  if (op === 'Softmax' && stage === 'logits') {
    const axis = axisIn(view.axes.length, Number(attributes.axis ?? (opset < 13 ? 1 : -1)));
    return axis === view.axes.length - 1 && endsWith(scores, HEIGHT, WIDTH)
      ? { ...scores, stage: 'weights' }
      : undefined;
  }
  if (op === 'IsNaN') return stage === 'weights' ? { ...scores, stage: 'isNaN' } : undefined;
  if (op === 'Where' && stage === 'isNaN') {
    const weights = scoresOf(node, inputs[2]);
    const fits =
      scalarIn(inputs[1]) === 0 &&
      weights?.stage === 'weights' &&
      weights.view === view &&
      weights.mask === scores.mask;
    return fits && weights.scale === scores.scale ? { ...scores, stage: 'weightsOrZeros' } : undefined;
  }
  if (op === 'Where' && at > 0 && (scalarIn(inputs[3 - at]) ?? 0) <= FILL)
    return withMask(node, { ...scores, fills: true }, lower('Where', inputs.with(at, scalar(0))));
  if (at > 0 || !/^(Reshape|Transpose|Squeeze|Unsqueeze)$/.test(op)) return undefined;
  const moved = node.again([view, ...inputs.slice(1)]);
  return moved.kind === 'map' && moved.map === view.map ? { ...scores, view: moved } : undefined;
}

/** weights × values. */
function attend(node: Node, scores: Scores, given: Value): MapValue | undefined {
  const { builder, lower } = node;
  const { queries, keys, view, scale, mask, fills, stage } = scores;
  const values = stage.startsWith('weights') ? operandFrom(node, given, queries.count) : undefined;
  const leading = values && leadingOf(view.axes.slice(0, -2), values.leading);
  if (!leading) return undefined;
  const rest = [keys.map, values.map];
  if (mask) {
    const heads = Number(operandOf(mask, 'typical')?.shape.at(-3) ?? 1);
    const root = once(builder, mask, `mask for ${view.map.shape[3]}`, () => {
      const isFree = !isKnown(operandOf(mask)?.shape.at(-1) ?? 1);
      const count = isFree ? lower('Shape', [viewOf(view.map, [[WIDTH]])]) : undefined;
      const whole = rootOf(builder, lower('AttentionMask', [mask, count]), 'nchw', heads);
      return whole && { ...whole, shape: [...whole.shape.slice(0, 2), unknown(), unknown()], isFixed: false };
    });
    if (!root || (root.channels !== 1 && root.channels !== queries.count)) return undefined;
    rest.push(root);
  }
  const heads = [queries, keys, values].map(headsOf) as [Heads, Heads, Heads];
  const settings = { count: queries.count, heads, scale, fills, zerosNaN: stage === 'weightsOrZeros' };
  const map = addLayer(
    builder,
    { kind: 'attention', input: queries.map, rest, ...settings },
    queries.count * values.depth,
  );
  return headsView(map, leading, values.depth);
}

function finish(node: Node, scores: Scores, at: number): Value | undefined {
  const { op, inputs } = node;
  if (op === 'Shape') return node.again([scores.view]);
  if (op !== 'MatMul') return undefined;
  if (at === 0) return endsWith(scores, HEIGHT, WIDTH) ? attend(node, scores, inputs[1] as Value) : undefined;
  const result = endsWith(scores, WIDTH, HEIGHT) ? attend(node, scores, swapLast(node, inputs[0])) : undefined;
  return result && swapLast(node, result);
}

/** `lower` gives what any node would be without attention. */
export function withAttention(node: Node, lower: (node: Node) => Value): Value {
  const { op, inputs, builder } = node;
  const at = inputs.findIndex((value) => scoresOf(node, value));
  const scores = scoresOf(node, inputs[at]);
  const fused = scores && finish(node, scores, at);
  if (fused) return fused;
  const value = lower(node);
  const next = scores ? advance(node, scores, at) : op === 'MatMul' ? startScores(node) : undefined;
  if (next) once(builder, value, 'scores', () => next);
  const factor = op === 'Mul' && inputs[0]?.kind === 'map' && scalarIn(inputs[1]);
  if (factor && operandOf(value)?.shape.length === operandOf(inputs[0])?.shape.length)
    once(builder, value, 'unscaled', () => [inputs[0], factor]);
  return value;
}
