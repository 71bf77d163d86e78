import { expect, test } from 'vitest';
import { lacking } from '../../support/paths';
import { seeded } from '../../support/random';
import { create, serve, timedRun } from './support';

/** A scope whose steps come after those that they read. `draw(n)` gives a whole number below n. */
function randomScope(draw, prefix, outer, depth, isInList, names) {
  const [numbers, lists] = [[...outer.numbers], [...outer.lists]];
  const pick = (from) => from[draw(from.length)];
  const scope = { steps: {}, outputs: {} };
  for (let i = 0, count = 1 + draw(3); i < count; i++) {
    const name = `${prefix}_${i}`;
    names.push(name);
    const when = draw(4) === 0 ? { when: { any: [{ value: pick(numbers), above: draw(6) }] } } : {};
    const form = pick(['mix', 'count', isInList ? 'sieve' : 'mix', ...(depth < 3 ? ['group', 'each', 'each'] : [])]);
    if (form === 'each') {
      const as = `${name}item`;
      const body = randomScope(draw, name, { numbers: [...numbers, as, as], lists }, depth + 1, true, names);
      scope.steps[name] = { forEach: pick(lists), as, ...when, ...body };
      numbers.push(`${name}.length`, `${name}.0.last`);
    } else if (form === 'group') {
      scope.steps[name] = { ...when, ...randomScope(draw, name, { numbers, lists }, depth + 1, isInList, names) };
      numbers.push(`${name}.last`);
    } else {
      scope.steps[name] = { use: form, ...when, in: { a: pick(numbers), ...(draw(2) && { b: pick(numbers) }) } };
      (form === 'count' ? lists : numbers).push(`${name}.value`);
    }
    scope.outputs[name] = name;
  }
  scope.outputs.last = pick(numbers);
  return scope;
}

test.each(lacking('slow') ? [1] : [1, 2, 3, 4])(
  'random graphs give the same with any nodes offloaded (seed %d)',
  async (seed) => {
    const random = seeded(seed);
    const draw = (bound) => Math.floor(random() * bound);
    const names = [];
    // Side by side in one config, they share a server and their workers.
    const graphs = Array.from({ length: 20 }, (_, i) => [
      `g${i}`,
      randomScope(draw, `g${i}`, { numbers: ['x'], lists: ['list'] }, 0, false, names),
    ]);
    const config = {
      inputs: { x: 'number', list: 'number[]' },
      steps: Object.fromEntries(graphs),
      outputs: Object.fromEntries(graphs.map(([name]) => [name, name])),
    };
    const [{ url }, local] = await Promise.all([serve({ random: config }), create(config)]);

    for (const rarity of [2, 5]) {
      const runOn = Object.fromEntries(names.filter(() => draw(rarity) === 0).map((name) => [name, 'server']));
      const split = await create(config, { server: { url, timeoutMs: 50_000 }, runOn });
      for (const length of [0, 2, 5]) {
        const inputs = { x: draw(11), list: Array.from({ length }, () => draw(11)) };
        const { outputs, network } = await timedRun(split, inputs);
        expect(outputs).toEqual(await local.run(inputs));
        expect(network.requests).toBeLessThanOrEqual(split.placements.length);
      }
    }
  },
);
