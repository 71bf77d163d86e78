import { softmax } from '@inferloom/graph/build/activations';
import { add, apply, cast, compare, divide, multiply, subtract, where } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { matMul } from '@inferloom/graph/build/matmul';
import { expand, lengthsOf, shapeFrom, transpose } from '@inferloom/graph/build/move';
import { argMax, cumSum, reduce } from '@inferloom/graph/build/reduce';
import { squeeze, unsqueeze } from '@inferloom/graph/build/reshape';
import { indicesAlong, pad, slice } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { emit, scalar } from '@inferloom/graph/build/value';
import { unsupported } from '@inferloom/graph/errors';
import { typeNamed } from '../constants';
import type { Translator, Translators } from './operands';

/** From scores of [batch, steps, classes], the best classes without blanks, followed by -1, and how many they are. */
function greedy(scores: Value, isInside: Value, merges: boolean, given?: Value): [classes: Value, lengths: Value] {
  const best = squeeze(argMax(ofRank(scores, 3), 2), [2]);
  const blank = given ? cast(given, 'int64') : subtract(lengthsOf(scores, 2), 1);
  const unless = (kept: Value, other: Value): Value =>
    apply('And', [kept, apply('Not', [compare('Equal', best, other)])]);
  let isKept = unless(isInside, blank);
  if (merges) isKept = unless(isKept, pad(best, [0, 1, 0, -1], scalar('int64', -1)));
  const ones = cast(isKept, 'int64');
  // What is dropped goes to a spare first column.
  const buffer = expand(scalar('int64', -1), shapeFrom(lengthsOf(best, 0), add(lengthsOf(best, 1), 1)));
  const packed = emit('ScatterElements', [buffer, multiply(cumSum(ones, 1), ones), best], { axis: 1 });
  return [slice(packed, [{ axis: 1, start: 1 }]), reduce('ReduceSum', ones, [1], false)];
}

const maskedDecoder: Translator = ({ attributes, input }) => {
  const ends = cast(compare('Equal', transpose(input(1), [1, 0]), 0), 'int64');
  const isInside = compare('Equal', cumSum(ends, 1), 0);
  const [classes] = greedy(transpose(input(0), [1, 0, 2]), isInside, attributes.flag('ctc_merge_repeated', true));
  return unsqueeze(cast(classes, input(0).type), [2, 3]);
};

const countedDecoder: Translator = ({ attributes, input, inputs: [, , blank] }) => {
  const isInside = compare('Less', indicesAlong(input(0), 1), unsqueeze(cast(input(1), 'int64'), [1]));
  const [classes, lengths] = greedy(input(0), isInside, attributes.flag('merge_repeated', true), blank);
  return [
    cast(classes, typeNamed(attributes, 'classes_index_type', 'i32')),
    cast(lengths, typeNamed(attributes, 'sequence_length_type', 'i32')),
  ];
};

const attention: Translator = ({ attributes, input, inputs: [, , , mask, scale, sink] }) => {
  const [query, key] = [input(0), input(1)];
  if (sink) return unsupported('an attention sink');
  const raw = matMul(query, key, true);
  let logits = scale ? multiply(raw, scale) : divide(raw, apply('Sqrt', [cast(lengthsOf(query, -1), query.type)]));
  if (attributes.flag('causal')) {
    const isPast = compare('LessOrEqual', indicesAlong(logits, -1), unsqueeze(indicesAlong(logits, -2), [1]));
    logits = where(isPast, logits, -Infinity);
  } else if (mask && mask.shape.length > 0) {
    logits = mask.type === 'bool' ? where(mask, logits, -Infinity) : add(logits, mask);
  }
  return matMul(softmax(logits), input(2));
};

export const TEXT: Translators = {
  CTCGreedyDecoder: maskedDecoder,
  CTCGreedyDecoderSeqLen: countedDecoder,
  ScaledDotProductAttention: attention,
};
