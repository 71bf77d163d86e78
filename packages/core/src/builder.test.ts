import { expect, test } from 'vitest';
import { pipelineBuilder } from './builder';

const define = pipelineBuilder();

test('writes plain data', () => {
  const config = define({ inputs: { list: 'json[]', 'on?': 'boolean' } }, (flow, { list, on }) => {
    const group = flow.when('group', { not: on }, (inner) => ({
      first: inner.step('one', 'copy', { with: { size: 2, left: undefined }, in: { value: list[0].a } }).value,
    }));
    const rows = flow.stack('rows', { of: list, when: list.length }, (_, item) => ({ item }));
    return { first: group.first, rows: rows.item };
  });
  expect(structuredClone(config)).toStrictEqual({
    inputs: { list: 'json[]', 'on?': 'boolean' },
    steps: {
      group: {
        when: { not: 'on' },
        steps: { one: { use: 'copy', with: { size: 2 }, in: { value: 'list.0.a' } } },
        outputs: { first: 'one.value' },
      },
      rows: {
        forEach: 'list',
        as: 'rowsItem',
        gather: 'stack',
        when: 'list.length',
        steps: {},
        outputs: { item: 'rowsItem' },
      },
    },
    outputs: { first: 'group.first', rows: 'rows.item' },
  });
});

test("keeps an option's typed array as it is", () => {
  const weights = Float32Array.of(1, 2);
  const config = define({ inputs: {} }, (flow) => ({ s: flow.step('s', 'scale', { with: { weights } }) }));
  expect(config.steps.s.with.weights).toStrictEqual(weights);
});

test('a body that returns a whole value is told to name it', () => {
  expect(() => define({ inputs: { x: 'json' } }, (_, { x }) => x)).toThrow('Return { name: value }');
});

test('no name may hide another', () => {
  const build = () =>
    define({ inputs: { 'x?': 'json' } }, (flow, { x }) => ({
      g: flow.forEach('g', { of: x }, (each) => ({ y: each.step('x', 'copy', { in: {} }) })),
    }));
  expect(build).toThrow('"x" is used twice');
});
