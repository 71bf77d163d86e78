import { expect, test } from 'vitest';
import { floats } from '../../../../test/oracles/vision/tools';
import { seeded } from '../../../../test/support/random';
import { InferloomError, loadPlan, plan, sizeOf } from '../../../core/src';
import { portsOf, STEPS, translate } from './memory-host';
import { configOf, cropPipeline, modelNode, pipeline } from './support';

/** Names that a native config cannot hold, or that the translator gives to steps of its own. */
const NAMES = [
  'a.b',
  'a b',
  'a_b',
  'index',
  'read_x',
  'x',
  '0',
  'length',
  'constructor',
  'é?',
  'x>0',
  'each_of_x',
  '*',
];

/** Every model gives numbers that depend on all of its inputs' numbers, and on their order. */
function compute(inputs, shape, salt) {
  const digest = inputs.flatMap(({ data }) => [...data]).reduce((hash, value) => (hash * 31 + value) % 9973, salt);
  return floats(
    shape,
    Array.from({ length: sizeOf(shape) }, (_, index) => digest + index),
  );
}

/**
 * A random pipeline, and OVMS's rules for it as plain functions: `at(shards)` is a node's output for
 * one shard of each open split.
 */
function randomPipeline(random) {
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const [files, models, nodes] = [{}, {}, []];

  function source(name, open, shape, whole) {
    if (random() < 0.5) return { name, open, shape, at: whole };
    const split = { name, count: shape[0] };
    const size = sizeOf(shape.slice(1));
    const at = (shards) =>
      floats(shape.slice(1), [
        ...whole(shards)
          .data.slice(shards.get(split) * size)
          .slice(0, size),
      ]);
    const demultiply_count = pick([-1, 0, shape[0]]);
    return { name, open: [...open, split], shape: shape.slice(1), at, demultiply_count };
  }
  function gather(value, depth) {
    if (value.open.length <= depth) return value;
    const split = value.open.at(-1);
    const shape = [split.count, ...value.shape];
    const each = (shards) =>
      Array.from({ length: split.count }, (_, i) => [...value.at(new Map([...shards, [split, i]])).data]);
    return gather(
      { ...value, open: value.open.slice(0, -1), shape, at: (shards) => floats(shape, each(shards)) },
      depth,
    );
  }

  const request = compute([], [pick([0, 1, 2, 3]), 1, 2], 1);
  const values = [{ ...source('request', [], request.shape, () => request), item: 'x', closed: [] }];
  for (const [index, name] of NAMES.toSorted(() => random() - 0.5)
    .slice(0, 6)
    .entries()) {
    const from = [values.at(-1), pick(values)].slice(pick([0, 0, 1]));
    const split = random() < 0.4 ? pick(from[0].open) : undefined;
    const given = from.map((value) => (value.open.includes(split) ? gather(value, value.open.indexOf(split)) : value));
    const { open } = given.toSorted((a, b) => b.open.length - a.open.length)[0];
    // What has been gathered cannot go back to those shards, nor cross to another split's.
    const closed = from.flatMap((value, i) => [...value.closed, ...value.open.slice(given[i].open.length)]);
    const isTangled =
      open.length > 0 &&
      closed.some(
        (each) =>
          each.name !== name &&
          nodes.length > 0 &&
          open.some(
            (mine) => values.findIndex((v) => v.name === mine.name) <= values.findIndex((v) => v.name === each.name),
          ),
      );
    if (isTangled || given.some((value) => value.open.some((each, depth) => each !== open[depth]))) continue;

    const [shape, item] = [[pick([0, 1, 2, 3]), 1, 2], pick(NAMES)];
    const value = source(name, open, shape, (shards) =>
      compute(
        given.map(({ at }) => at(shards)),
        shape,
        index,
      ),
    );
    const ports = portsOf(Object.fromEntries(given.map((each, i) => [`in.${i}`, each.shape])), { [item]: shape });
    const run = async (inputs) => ({
      [item]: compute(
        ports.inputs.map((port) => inputs[port.name]),
        shape,
        index,
      ),
    });
    files[`m${index}/1/model.xml`] = { ...ports, run, dispose() {} };
    models[name] = { base_path: `m${index}` };
    const wires = Object.fromEntries(from.map((each, i) => [`in.${i}`, `${each.name}/${each.item}`]));
    nodes.push(
      modelNode(name, name, wires, [item], { demultiply_count: value.demultiply_count, gather_from_node: split?.name }),
    );
    values.push({ ...value, item, closed });
  }

  const outputs = Object.fromEntries(values.map(({ name, item }) => [name, `${name}/${item}`]));
  const entry = pipeline('p', ['x'], nodes.toReversed(), outputs, { demultiply_count: values[0].demultiply_count });
  const expected = Object.fromEntries(values.map((value) => [value.name, gather(value, 0).at(new Map())]));
  return { config: configOf(models, [entry]), files, request, expected };
}

test("random splits and gathers give what OVMS's rules give, in the shapes that the metadata states", async () => {
  for (let seed = 1; seed <= 120; seed++) {
    const { config, files, request, expected } = randomPipeline(seeded(seed));
    const { servables, unavailable } = await translate(config, files, { only: 'p' });
    expect(unavailable, `seed ${seed}`).toEqual([]);
    const [servable] = servables;
    const loaded = await loadPlan(plan({ value: JSON.parse(JSON.stringify(servable.config)) }, STEPS), {
      openModel: async (name, { source }) => ({ name, ...files[source] }),
      nextTask: async () => {},
    });
    expect((await loaded.run({ x: request })).outputs, `seed ${seed}`).toEqual(expected);
    for (const { name, shape } of servable.outputs) {
      const actual = expected[name].shape;
      expect(
        shape.map((length, axis) => (length < 0 ? actual[axis] : length)),
        `seed ${seed}`,
      ).toEqual(actual);
    }
  }
});

test('a config that is damaged anywhere gives a clear error or a translation', async () => {
  const random = seeded(7);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const odd = [
    undefined,
    null,
    '',
    0,
    -1,
    1e21,
    true,
    [],
    {},
    'auto',
    '()',
    '(0)',
    ':',
    '...',
    '__proto__',
    'request',
    'crop',
    'inc',
    ...NAMES,
  ];
  const files = { 'inc/1/inc.xml': portsOf({ input: [1, 3, 4, 5] }, { output: [1, 3, 4, 5] }) };
  const places = (holder) =>
    Object.entries(holder).flatMap(([key, value]) => [
      [holder, key],
      ...(typeof value === 'object' ? places(value) : []),
    ]);
  const outcomes = new Set();
  for (let round = 0; round < 300; round++) {
    const config = configOf({ inc: { shape: '(1,3,4,5)', layout: 'NCHW', batch_size: 1 } }, [cropPipeline()]);
    const [holder, key] = pick(places(config));
    holder[key] = pick(odd);
    const { unavailable } = await translate(config, files).catch((error) => ({ unavailable: [{ error }] }));
    for (const { error } of unavailable) {
      expect(error, `${key}: ${JSON.stringify(holder[key])}`).toBeInstanceOf(InferloomError);
      expect(error.message).toMatch(/config\.json:\d+/);
    }
    outcomes.add(unavailable.length);
  }
  expect([...outcomes].sort()).toEqual([0, 1, 2]);
});
