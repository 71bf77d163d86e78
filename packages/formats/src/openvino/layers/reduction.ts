import * as g from '@inferloom/graph/build';
import { axisIn } from '@inferloom/graph/build';
import { forOperators } from '../../tables';
import { typeNamed } from '../constants';
import type { Translator, Translators } from './operands';

const reduction =
  (op: string): Translator =>
  ({ attributes, input }) => {
    const x = input();
    const wide = x.type === 'bool' ? g.cast(x, 'int32') : x;
    return g.cast(g.reduce(op, wide, g.numbersIn(input(1), 'an axis'), attributes.flag('keep_dims')), x.type);
  };

const best: Translator = ({ attributes, input }) => {
  const axis = axisIn(input().shape.length, attributes.integer('axis'));
  // Equals always keep their order.
  attributes.ignore('stable');
  const k = g.min(g.shapeFrom(input(1)), g.lengthsOf(input(), axis));
  let [values, indices] = g.topK(input(), k, axis, attributes.choice('mode', ['max', 'min']) === 'max');
  if (attributes.choice('sort', ['value', 'index', 'none']) === 'index') {
    [indices] = g.topK(indices, k, axis, false);
    values = g.emit('GatherElements', [input(), indices], { axis });
  }
  return [values, g.cast(indices, typeNamed(attributes, 'index_element_type', 'i32'))];
};

const REDUCTIONS = `ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogicalAnd=ReduceMin
  ReduceLogicalOr=ReduceMax`;

export const REDUCTION: Translators = {
  ...forOperators(REDUCTIONS, reduction),
  TopK: best,
  CumSum: ({ attributes, input, inputs: [, axis] }) =>
    g.cumSum(input(), axis ? g.numberIn(axis, 'an axis') : 0, {
      exclusive: attributes.flag('exclusive'),
      reverse: attributes.flag('reverse'),
    }),
};
