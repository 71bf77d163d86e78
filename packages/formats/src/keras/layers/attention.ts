import * as g from '@inferloom/graph/build';
import { count, invalid, unsupported, type Value } from '@inferloom/graph/build';
import { isSince3 } from '../config';
import { maskedSoftmax } from './activations';
import {
  type Call,
  floats,
  KerasTensor,
  kerasTensorOf,
  maskOf,
  type Translator,
  type Translators,
  weightOf,
} from './call';
import { contract } from './dense';

function allOf(masks: (Value | undefined | false)[]): Value | undefined {
  const given = masks.filter((mask) => mask) as Value[];
  return given.length > 0 ? given.reduce(g.and) : undefined;
}

/** Luong's or Bahdanau's, given its scores for [batch, queries, size] and [batch, keys, size]. */
const attending =
  (score: (query: Value, key: Value, call: Call) => Value): Translator =>
  (call) => {
    const { options, inputs, savedBy } = call;
    options.ignore('dropout');
    if (inputs.length < 2 || inputs.length > 3) invalid(`it is given ${inputs.length} inputs`);
    const [query, value, key = value] = inputs.map((input) => g.ofRank(floats(input), 3)) as [Value, Value, Value?];
    const given = [options.get('mask')].flat();
    const [queryMask, valueMask] = [0, 1].map((at) =>
      given[at] ? g.cast(kerasTensorOf(given[at]).value, 'bool') : inputs[at]?.mask,
    );
    const isCausal = [options.flag('causal'), options.flag('use_causal_mask')].includes(true);
    const mask = allOf([valueMask && g.unsqueeze(valueMask, [1]), isCausal && g.causalMask(query, key, 1)]);
    const probabilities = maskedSoftmax(score(query, key, call), mask, isSince3(savedBy, 16));
    const mixed = g.matMul(probabilities, value);
    const output = new KerasTensor(queryMask ? g.where(g.unsqueeze(queryMask, [2]), mixed, 0) : mixed, queryMask);
    return options.flag('return_attention_scores') ? [output, probabilities] : output;
  };

const pairSums = (query: Value, key: Value): Value => g.add(g.unsqueeze(query, [2]), g.unsqueeze(key, [1]));

function luong(query: Value, key: Value, call: Call): Value {
  const isScaled = call.options.flag('use_scale');
  const scaled = (x: Value): Value => (isScaled ? g.multiply(x, weightOf(call, 0, [])) : x);
  if (call.options.choice('score_mode', ['dot', 'concat']) === 'dot') return scaled(g.matMul(query, key, true));
  const terms = g.tanh(scaled(pairSums(query, key)));
  return g.multiply(g.reduce('ReduceSum', terms, [3], false), weightOf(call, -1, []));
}

function bahdanau(query: Value, key: Value, call: Call): Value {
  const terms = g.tanh(pairSums(query, key));
  if (!call.options.flag('use_scale', true)) return g.reduce('ReduceSum', terms, [3], false);
  return g.matMul(terms, weightOf(call, 0, [g.lengthOf(query, 2)]));
}

/** [batch, queries, keys], or with the heads second, from all that the call has. */
function headsMask(call: Call, [query, value, key]: [KerasTensor, KerasTensor, KerasTensor]): Value | undefined {
  const given = call.argument(3, 'attention_mask');
  const explicit = given ? g.ofRank(g.cast(kerasTensorOf(given).value, 'bool'), 2, 4) : undefined;
  const queries = maskOf(call, 'query_mask', query);
  const keys = [maskOf(call, 'value_mask', value), maskOf(call, 'key_mask', key)];
  return allOf([
    queries && g.unsqueeze(queries, [1, 3]),
    ...keys.map((mask) => mask && g.unsqueeze(mask, [1, 2])),
    call.options.flag('use_causal_mask') && g.causalMask(query.value, value.value, 1),
    explicit?.shape.length === 3 ? g.unsqueeze(explicit, [1]) : explicit,
  ]);
}

const multiHead: Translator = (call) => {
  const { options, argument, savedBy } = call;
  // The weights have these lengths.
  options.ignore('num_heads', 'value_dim', 'output_shape', 'query_shape', 'key_shape', 'value_shape');
  options.ignore('softmax_robust_masking');
  options.off('use_gate', 'sliding_window');
  const [query, value] = [kerasTensorOf([argument(0, 'query')].flat()[0]), kerasTensorOf(argument(1, 'value'))];
  const tensors: [KerasTensor, KerasTensor, KerasTensor] = [query, value, kerasTensorOf(argument(2, 'key') ?? value)];
  const rank = g.ofRank(query.value, 3, 5).shape.length;
  const axes = count(rank - 2, 1);
  if (String(options.integers('attention_axes', axes).map((axis) => (axis + rank) % rank)) !== String(axes))
    unsupported('attention over some axes only');
  const [mask, wantsScores] = [headsMask(call, tensors), options.flag('return_attention_scores')];
  if (rank > 3 && (mask || wantsScores)) unsupported('a mask or scores for attention over several axes');

  const hasBias = options.flag('use_bias', true);
  function project(x: Value, part: number, depth: number): Value {
    const y = contract(x, weightOf(call, hasBias ? 2 * part : part), depth);
    return hasBias ? g.add(y, weightOf(call, 2 * part + 1)) : y;
  }
  const [queries, keys, values] = [query, tensors[2], value].map((tensor, part) => {
    const x = floats(tensor);
    return g.transpose(g.ofRank(project(g.reshape(x, [0, -1, g.lengthOf(x, -1)]), part, 1), 4), [0, 2, 1, 3]);
  }) as [Value, Value, Value];
  const scores = g.matMul(g.multiply(queries, options.integer('key_dim') ** -0.5), keys, true);
  // Keras 3's fused attention, which it takes when it can, gives a masked query the mean of the values.
  const isFused = options.number('dropout', 0) === 0 && !wantsScores;
  const probabilities = maskedSoftmax(scores, mask, isSince3(savedBy, 10) && !isFused);
  const mixed = project(g.transpose(g.matMul(probabilities, values), [0, 2, 1, 3]), 3, 2);
  const shape = g.shapeFrom(g.lengthsOf(query.value, 0, ...axes), ...(mixed.shape.slice(2) as number[]));
  const output = new KerasTensor(rank > 3 ? g.reshape(mixed, shape) : mixed, query.mask);
  // Keras 3.8 and later take the masks off the tensors themselves, so no later layer finds them there.
  if (isSince3(savedBy, 8)) for (const tensor of tensors) tensor.mask = undefined;
  return wantsScores ? [output, probabilities] : output;
};

export const ATTENTION: Translators = {
  Attention: attending(luong),
  AdditiveAttention: attending(bahdanau),
  MultiHeadAttention: multiHead,
};
