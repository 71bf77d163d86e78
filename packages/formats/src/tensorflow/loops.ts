import * as g from '@inferloom/graph/build';
import { invalid, unknown, unsupported, type Value } from '@inferloom/graph/build';
import { conditionIn, constantCondition } from './branches';
import { withItem, writesSince } from './lists';
import { type GraphValue, type Handler, isUntranslated, type List, type Write } from './values';

/**
 * What the body is given for a variable. It begins as the variable's first value, so that weights and sizes stay
 * constants. If the body changes it, it becomes a parameter, whose lengths are freed as they prove to change.
 */
function widened(given: GraphValue, result: GraphValue, start: GraphValue): GraphValue {
  if (result === given || isUntranslated(given)) return given;
  const isList = given.kind === 'list' && result.kind === 'list';
  if (isList && result.isFilling && given.length === result.length && given.stacked === result.stacked) return given;
  if (isUntranslated(result)) return result;
  if (given.kind || result.kind) return unsupported(`a loop that replaces a ${given.kind ?? result.kind}`);
  if (given.type !== result.type || given.shape.length !== result.shape.length)
    return unsupported('a loop that changes the type or rank of a variable');
  const shape = given.shape.map((dim, axis) => {
    const isFreed = dim !== (start as Value).shape[axis];
    return isFreed || dim === result.shape[axis] ? dim : unknown();
  });
  return given !== start && shape.every((dim, axis) => dim === given.shape[axis]) ? given : { type: given.type, shape };
}

/** Whether a variable goes up or down by a fixed step, and so never has the same value twice. */
function isCounter(parameter: Value, { node }: Value): boolean {
  const [first, step] = node?.op === 'Add' || node?.op === 'Sub' ? node.inputs : [];
  return first === parameter && step !== undefined && g.isConstant(step) && step.data[0] !== 0;
}

/** An ONNX loop cannot carry a list. What each iteration writes is collected, and put in afterwards. */
function collect(list: List, written: List, counters: Value[]): Write[] {
  const writes = writesSince(written, list.latest);
  const isPlain = ({ index }: Write): boolean =>
    index.shape.length === 0 && (g.isConstant(index) || counters.includes(index));
  return writes.length < 2 && writes.every(isPlain) ? writes : unsupported('a loop that fills a list out of order');
}

export const runWhile: Handler = ({ node, inputs: starts, attributes, routine, run }) => {
  attributes.ignore('output_shapes');
  const { condition, body } = node.loop ?? {
    condition: routine(attributes.function('cond')),
    body: routine(attributes.function('body')),
  };
  const [firstCondition] = run(condition, starts);
  if (constantCondition(firstCondition) === false) return starts;

  let given = starts;
  let results: GraphValue[];
  for (;;) {
    results = run(body, given);
    if (results.length !== starts.length) invalid('its body gives the wrong number of results');
    const wider = given.map((each, at) => {
      const result = results[at] as GraphValue;
      // Reading a list that the loop fills would see it as it was at the start.
      if (each.kind === 'list' && result !== each && !each.isFilling) return { ...each, isFilling: true };
      return widened(each, result, starts[at] as GraphValue);
    });
    if (wider.every((each, at) => each === given[at])) break;
    given = wider;
  }
  const [nextCondition] = run(condition, results);
  const causes = [firstCondition, nextCondition].flatMap((each) => (each && isUntranslated(each) ? each : []));
  if (causes.length > 0) return { kind: 'untranslated', causes };
  if (constantCondition(nextCondition)) invalid('it never ends');

  const carried = given.flatMap((parameter, at) =>
    parameter.kind || parameter === starts[at]
      ? []
      : { parameter, start: starts[at] as Value, next: results[at] as Value },
  );
  const counters = carried
    .filter(({ parameter, next }) => isCounter(parameter, next))
    .map(({ parameter }) => parameter);
  const writes = given.map((each, at) => (each.kind === 'list' ? collect(each, results[at] as List, counters) : []));
  const scanned = writes.flat().flatMap(({ index, item }) => (g.isConstant(index) ? item : [index, item]));
  const { last, stacks } = g.loop({
    firstCondition: conditionIn(firstCondition),
    nextCondition: conditionIn(nextCondition),
    carried,
    scanned,
  });

  return given.map((each, at) => {
    const [start, write] = [starts[at] as GraphValue, writes[at]?.[0]];
    if (!write) return each.kind === 'list' ? start : each.kind || each === start ? each : (last.shift() as Value);
    const index = g.isConstant(write.index) ? write.index : (stacks.shift() as Value);
    const items = stacks.shift() as Value;
    return withItem(start as List, index, g.isConstant(index) ? g.gather(items, -1, 0) : items);
  });
};
