import { setImmediate as nextTask } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineStep, drop, loadPlan, plan } from '../index';

const DROPPED = Symbol('dropped');

const OPERATIONS = {
  mix: ({ a, b = 1 }) => (a * 3 + b) % 11,
  count: ({ a }) => Array.from({ length: a % 4 }, (_, i) => a + i),
  sieve: ({ a }) => (a % 3 === 0 ? DROPPED : a),
};

const steps = Object.entries(OPERATIONS).map(([name, operate]) =>
  defineStep({
    name,
    inputs: { a: 'number', 'b?': 'number' },
    outputs: { value: name === 'count' ? 'number[]' : 'number' },
    async run(inputs) {
      // Items finish out of order.
      if (inputs.a % 2) await nextTask();
      const value = operate(inputs);
      return value === DROPPED ? drop('It is a multiple of 3.') : { value };
    },
  }),
);

/** A scope whose steps come after those that they read. `draw(n)` gives a whole number below n. */
function randomScope(draw, prefix, outer, depth, isInList) {
  const [numbers, lists] = [[...outer.numbers], [...outer.lists]];
  const pick = (from) => from[from.length - 1 - draw(from.length)];
  const scope = { steps: {}, outputs: {} };
  for (let i = 0, count = 1 + draw(5); i < count; i++) {
    const name = `${prefix}${i}`;
    const when = draw(4) === 0 ? { when: { value: pick(numbers), above: draw(6) } } : {};
    const form = pick([
      'mix',
      'count',
      isInList ? 'sieve' : 'mix',
      ...(depth < 3 ? ['group', 'forEach', 'forEach'] : []),
    ]);
    if (form === 'forEach') {
      const as = `${name}item`;
      const body = randomScope(draw, name, { numbers: [...numbers, as], lists }, depth + 1, true);
      scope.steps[name] = { forEach: pick(lists), as, ...when, ...body };
      numbers.push(`${name}.length`, `${name}.0.last`);
    } else if (form === 'group') {
      scope.steps[name] = { ...when, ...randomScope(draw, name, { numbers, lists }, depth + 1, isInList) };
      numbers.push(`${name}.last`);
    } else {
      scope.steps[name] = { use: form, ...when, in: { a: pick(numbers), ...(draw(2) && { b: pick(numbers) }) } };
      (form === 'count' ? lists : numbers).push(`${name}.value`);
    }
    if (draw(3) > 0) scope.outputs[name] = name;
  }
  scope.outputs.last = pick(numbers);
  return scope;
}

function shuffled(scope, draw) {
  if (!scope.steps) return scope;
  const entries = [];
  for (const [name, node] of Object.entries(scope.steps)) {
    entries.splice(draw(entries.length + 1), 0, [name, shuffled(node, draw)]);
  }
  return { ...scope, steps: Object.fromEntries(entries) };
}

/** The definition: one item at a time, one step at a time, in the order written. */
function interpret(scope, outer) {
  const values = { ...outer };
  const read = (text) => text.split('.').reduce((value, key) => value?.[key], values) ?? null;
  const evaluate = (node) => {
    if (node.when && !(read(node.when.value) > node.when.above)) return null;
    if (node.forEach) {
      const results = read(node.forEach)?.map((item) => interpret(node, { ...values, [node.as]: item }));
      return results?.filter((result) => result !== DROPPED) ?? null;
    }
    if (node.steps) return interpret(node, values);
    if (read(node.in.a) === null) return null;
    const value = OPERATIONS[node.use]({ a: read(node.in.a), b: (node.in.b && read(node.in.b)) ?? undefined });
    return value === DROPPED ? DROPPED : { value };
  };
  for (const [name, node] of Object.entries(scope.steps)) {
    values[name] = evaluate(node);
    if (values[name] === DROPPED) return DROPPED;
  }
  return Object.fromEntries(Object.entries(scope.outputs).map(([name, text]) => [name, read(text)]));
}

test('a random graph, in any order, gives what a naive interpreter gives', async () => {
  const inputs = fc.record({ x: fc.nat(10), list: fc.array(fc.nat(10), { maxLength: 20, size: 'max' }) });
  const draws = fc.array(fc.nat(1000), { minLength: 200, maxLength: 200 });
  const property = fc.asyncProperty(draws, inputs, async (numbers, given) => {
    let next = 0;
    const draw = (bound) => (numbers[next++] ?? next) % bound;
    const scope = randomScope(draw, 's', { numbers: ['x'], lists: ['list'] }, 0, false);
    const value = { inputs: { x: 'number', list: 'number[]' }, ...shuffled(scope, draw) };
    const pipeline = await loadPlan(plan({ value }, steps), { nextTask });
    expect((await pipeline.run(given)).outputs).toEqual(interpret(scope, given));
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
