// ONNX's own backend tests, for every operator that is claimed.
import { graphModel } from '@inferloom/graph/model';
import { hasNode, namesOf } from '@inferloom/graph/nodes';
import { OPERATORS } from '@inferloom/graph/ops/table';
import { expect, test } from 'vitest';
import { poisonedEngine } from '../../../packages/compiler/test/poison';
import { oracle, TARGETS } from '../../../packages/compiler/test/support';
import { needs } from '../../support/paths';
import { COMPILER_ONLY, claimedCases, compare, failuresOf } from './cases';
import { CANCELLING, DIFFERENT, isKept, REFUSED } from './left-out';
import { runByReference, runCompiled } from './run';

const [refused, different] = [REFUSED, DIFFERENT].map((reasons) => Object.values(reasons).flat());
const FORMS = Object.values(TARGETS).flatMap((target) =>
  ['nchw', 'nhwc'].map((layout) => [poisonedEngine(target), layout]),
);

let all: ReturnType<typeof claimedCases> | undefined;
function casesFor(context) {
  needs(context, 'python');
  all ??= claimedCases();
  return all;
}

test('every operator that can be evaluated has a case', async (context) => {
  const ops = new Set((await casesFor(context)).filter(isKept).flatMap(({ graph }) => graph.nodes.map(({ op }) => op)));
  expect(Object.keys(OPERATORS).filter((op) => OPERATORS[op].evaluate && !ops.has(op))).toEqual([]);
});

test('the reference operators pass', async (context) => {
  const cases = (await casesFor(context)).filter(
    (each) => isKept(each) && !hasNode(each.graph, ({ op }) => COMPILER_ONLY.includes(op)),
  );
  expect(await failuresOf(cases, (each) => compare(runByReference(each), each))).toEqual({});
  expect(cases.length).toBe(1335);
});

// Neighbouring cases take the forms in turn. With SEEDS set, each takes all four.
test('the compiler passes', { timeout: 600_000 }, async (context) => {
  const cases = (await casesFor(context)).filter(isKept);
  const failures = await failuresOf(cases, async (each, index) => {
    const atol = CANCELLING.names.includes(each.name) ? CANCELLING.atol : each.atol;
    for (const form of process.env.SEEDS ? FORMS : [FORMS[index % FORMS.length]])
      compare(await runCompiled(each, ...form), { ...each, atol });
  });
  expect(failures).toEqual({});
  expect(cases.length).toBe(1348);
});

test('each case that is left out is refused, or differs', async (context) => {
  const cases = (await casesFor(context)).filter((each) => !isKept(each));
  const failures = await failuresOf(cases, async (each) => compare(await runCompiled(each, ...FORMS[0]), each));
  const expecting = (names, message) => names.map((name) => [name, expect.stringMatching(message)]);
  expect(failures).toEqual(
    Object.fromEntries([...expecting(refused, /does not cover/), ...expecting(different, /^output 0 has/)]),
  );
});

test('those that differ agree with ONNX Runtime', async (context) => {
  const cases = (await casesFor(context)).filter(({ name }) => different.includes(name));
  const failures = await failuresOf(cases, async (each) => {
    const [session, names] = [await oracle.open(graphModel(each.graph)), namesOf(each.graph.outputs)];
    const feeds = Object.fromEntries(each.graph.inputs.map(({ name }, index) => [name, each.inputs[index]]));
    const theirs = await session.run(feeds, names).finally(session.dispose);
    compare(await runCompiled(each, ...FORMS[0]), { ...each, outputs: names.map((name) => theirs[name]) });
  });
  expect([cases.length, failures]).toEqual([14, {}]);
});
