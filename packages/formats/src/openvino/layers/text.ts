import * as g from '@inferloom/graph/build';
import { unsupported, type Value } from '@inferloom/graph/build';
import { typeNamed } from '../constants';
import type { Translator, Translators } from './operands';

/** From scores of [batch, steps, classes], the best classes without blanks, followed by -1, and how many they are. */
function greedy(scores: Value, isInside: Value, merges: boolean, given?: Value): [classes: Value, lengths: Value] {
  const best = g.squeeze(g.argMax(g.ofRank(scores, 3), 2), [2]);
  const blank = given ? g.cast(given, 'int64') : g.subtract(g.lengthsOf(scores, 2), 1);
  const unless = (kept: Value, other: Value): Value => g.and(kept, g.notEqual(best, other));
  let isKept = unless(isInside, blank);
  if (merges) isKept = unless(isKept, g.pad(best, [0, 1, 0, -1], g.scalar('int64', -1)));
  const ones = g.cast(isKept, 'int64');
  // What is dropped goes to a spare first column.
  const buffer = g.expand(g.scalar('int64', -1), g.shapeFrom(g.lengthsOf(best, 0), g.add(g.lengthsOf(best, 1), 1)));
  const packed = g.emit('ScatterElements', [buffer, g.multiply(g.cumSum(ones, 1), ones), best], { axis: 1 });
  return [g.slice(packed, [{ axis: 1, start: 1 }]), g.reduce('ReduceSum', ones, [1], false)];
}

const maskedDecoder: Translator = ({ attributes, input }) => {
  const ends = g.cast(g.equal(g.transpose(input(1), [1, 0]), 0), 'int64');
  const isInside = g.equal(g.cumSum(ends, 1), 0);
  const [classes] = greedy(g.transpose(input(0), [1, 0, 2]), isInside, attributes.flag('ctc_merge_repeated', true));
  return g.unsqueeze(g.cast(classes, input(0).type), [2, 3]);
};

const countedDecoder: Translator = ({ attributes, input, inputs: [, , blank] }) => {
  const isInside = g.less(g.indicesAlong(input(0), 1), g.unsqueeze(g.cast(input(1), 'int64'), [1]));
  const [classes, lengths] = greedy(input(0), isInside, attributes.flag('merge_repeated', true), blank);
  return [
    g.cast(classes, typeNamed(attributes, 'classes_index_type', 'i32')),
    g.cast(lengths, typeNamed(attributes, 'sequence_length_type', 'i32')),
  ];
};

const attention: Translator = ({ attributes, input, inputs: [, , , mask, scale, sink] }) => {
  const [query, key] = [input(0), input(1)];
  if (sink) return unsupported('an attention sink');
  const raw = g.matMul(query, key, true);
  let logits = scale ? g.multiply(raw, scale) : g.divide(raw, g.sqrt(g.cast(g.lengthsOf(query, -1), query.type)));
  if (attributes.flag('causal')) logits = g.where(g.causalMask(query, key, -2), logits, -Infinity);
  else if (mask?.shape.length) logits = mask.type === 'bool' ? g.where(mask, logits, -Infinity) : g.add(logits, mask);
  return g.matMul(g.softmax(logits), input(2));
};

export const TEXT: Translators = {
  CTCGreedyDecoder: maskedDecoder,
  CTCGreedyDecoderSeqLen: countedDecoder,
  ScaledDotProductAttention: attention,
};
