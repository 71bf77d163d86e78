import * as g from '@inferloom/graph/build';
import { invalid, isSameShape, product, show, unsupported, type Value } from '@inferloom/graph/build';
import { choose } from './operators/logic';
import { DEAD, type GraphValue, type Handler, isUntranslated, tensorIn } from './values';

/** The side of a Switch that a node is on, where only a run settles the condition. */
export interface Guard {
  condition: GraphValue;
  side: boolean;
  depth: number;
  outer?: Guard;
}

export function conditionIn(given: GraphValue | undefined): Value {
  const value = tensorIn(given);
  if (value.type === 'bool' && product(value.shape) === 1) return g.reshape(value, []);
  return unsupported(`a condition of ${value.type} ${show(value.shape)}`);
}

/** `undefined` unless it is known at load. */
export const constantCondition = (value: GraphValue | undefined): boolean | undefined =>
  value && !value.kind && g.isConstant(value) && value.shape.length === 0 ? Boolean(value.data[0]) : undefined;

/** Computes both branches, and selects one by the condition. */
function either(condition: GraphValue, yes: GraphValue, no: GraphValue): GraphValue {
  if (yes === no) return yes;
  const causes = [condition, yes, no].filter(isUntranslated);
  if (causes.length > 0) return { kind: 'untranslated', causes };
  const [a, b] = [tensorIn(yes), tensorIn(no)];
  if (isSameShape(a.shape, b.shape)) return choose(conditionIn(condition), a, b);
  return unsupported(`a choice at run time between ${show(a.shape)} and ${show(b.shape)}, which may differ,`);
}

export const switchOn: Handler = ({ inputs: [data = invalid('it has no input'), condition] }) => {
  const known = constantCondition(condition);
  return [known === true ? DEAD : data, known === false ? DEAD : data];
};

export function merge(inputs: GraphValue[], guards: (Guard | undefined)[]): { output: GraphValue; guard?: Guard } {
  const live = inputs.flatMap((output, at) => (output === DEAD ? [] : { output, guard: guards[at] }));
  const [a = { output: DEAD, guard: undefined }, b] = live;
  if (!b) return a;
  if (live.length > 2 || !a.guard || a.guard.condition !== b.guard?.condition || a.guard.side === b.guard.side)
    return unsupported('a merge of anything but the two sides of one condition');
  const [yes, no] = a.guard.side ? [a, b] : [b, a];
  return { output: either(a.guard.condition, yes.output, no.output), guard: a.guard.outer };
}

export const runIf: Handler = ({
  inputs: [condition = invalid('it has no input'), ...given],
  attributes,
  routine,
  run,
}) => {
  attributes.ignore('output_shapes');
  const [then, otherwise] = [routine(attributes.function('then_branch')), routine(attributes.function('else_branch'))];
  const known = constantCondition(condition);
  if (known !== undefined) return run(known ? then : otherwise, given);
  const [yes, no] = [run(then, given), run(otherwise, given)];
  return yes.map((each, at) => either(condition, each, no[at] ?? invalid('its branches give different results')));
};
