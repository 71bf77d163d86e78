import { apply, cast } from '@inferloom/graph/build/elementwise';
import { numberIn, numbersIn } from '@inferloom/graph/build/known';
import { lengthsOf, shapeFrom } from '@inferloom/graph/build/move';
import { cumSum, reduce, topK } from '@inferloom/graph/build/reduce';
import { emit } from '@inferloom/graph/build/value';
import { axisIn } from '@inferloom/graph/ops/dims';
import { typeNamed } from '../constants';
import type { Translator, Translators } from './operands';

const reduction =
  (op: string): Translator =>
  ({ attributes, input }) => {
    const x = input();
    const wide = x.type === 'bool' ? cast(x, 'int32') : x;
    return cast(reduce(op, wide, numbersIn(input(1), 'an axis'), attributes.flag('keep_dims')), x.type);
  };

const best: Translator = ({ attributes, input }) => {
  const axis = axisIn(input().shape.length, attributes.integer('axis'));
  // Equals always keep their order.
  attributes.ignore('stable');
  const k = apply('Min', [shapeFrom(input(1)), lengthsOf(input(), axis)]);
  let [values, indices] = topK(input(), k, axis, attributes.choice('mode', ['max', 'min']) === 'max');
  if (attributes.choice('sort', ['value', 'index', 'none']) === 'index') {
    [indices] = topK(indices, k, axis, false);
    values = emit('GatherElements', [input(), indices], { axis });
  }
  return [values, cast(indices, typeNamed(attributes, 'index_element_type', 'i32'))];
};

const SAME_NAME = ['ReduceMean', 'ReduceSum', 'ReduceMax', 'ReduceMin', 'ReduceProd', 'ReduceL1', 'ReduceL2'];

export const REDUCTION: Translators = {
  ...Object.fromEntries(SAME_NAME.map((op) => [op, reduction(op)])),
  ReduceLogicalAnd: reduction('ReduceMin'),
  ReduceLogicalOr: reduction('ReduceMax'),
  TopK: best,
  CumSum: ({ attributes, input, inputs: [, axis] }) =>
    cumSum(input(), axis ? numberIn(axis, 'an axis') : 0, {
      exclusive: attributes.flag('exclusive'),
      reverse: attributes.flag('reverse'),
    }),
};
