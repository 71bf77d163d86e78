import { expect, test } from 'vitest';
import { inlineConstantIfs } from '../../src/passes/constant-ifs';
import { build, floats, opsOf, run } from './support';

const branch = (builder, write) => ({
  graph: builder.subgraph((inner) => inner.output('result', write(inner), [null])),
});

function choose(builder, condition, then, otherwise) {
  const [taken, other] = [then, otherwise].map((write) => branch(builder, write));
  return builder.op('If', [condition], { then_branch: taken, else_branch: other });
}

const flag = (builder, value) => builder.constant(Uint8Array.of(value), [], 'bool');
const FEEDS = { x: floats([2], [-1, 4]) };

test('branches that use the same names are inlined, with their constants', async () => {
  const graph = build((builder) => {
    const x = builder.input('x', [2]);
    const plus = (value, term) => (inner) => inner.op('Add', [value, inner.constant(Float32Array.of(term))], {}, 'own');
    const first = choose(builder, flag(builder, 1), plus(x, 1), plus(x, 2));
    builder.output('y', choose(builder, flag(builder, 0), plus(first, 10), plus(first, 20)), [2]);
  });
  const inlined = inlineConstantIfs(graph);
  expect(opsOf(inlined)).not.toContain('If');
  expect([await run(inlined, FEEDS), await run(graph, FEEDS)]).toEqual([
    [20, 25],
    [20, 25],
  ]);
});

test.each([
  [2, false],
  ['n', true],
])('a condition on a length of %s leaves an If: %s', async (length, stays) => {
  const graph = build((builder) => {
    const x = builder.input('x', [length]);
    function nested(outer) {
      const negated = outer.op('Neg', [x]);
      const isPair = outer.op('Equal', [outer.op('Shape', [negated]), outer.integers([2])]);
      const [then, otherwise] = ['Relu', 'Abs'].map((op) => (inner) => inner.op(op, [negated]));
      return choose(outer, isPair, then, otherwise);
    }
    builder.output(
      'y',
      choose(builder, flag(builder, 1), nested, (inner) => inner.op('Exp', [x])),
      [length],
    );
  });
  const inlined = inlineConstantIfs(graph);
  expect(opsOf(inlined).includes('If')).toBe(stays);
  expect(await run(inlined, FEEDS)).toEqual([1, 0]);
  expect(inlineConstantIfs(inlined)).toBe(inlined);
});
