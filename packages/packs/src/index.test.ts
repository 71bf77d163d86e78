import { allStepsOf } from '@inferloom/runtime/service/steps';
import { expect, test } from 'vitest';
import { builtInPacks } from './index';

test("each lazy step has one of its pack's prefixes, so that its name loads only that pack", async () => {
  for (const { prefixes, load } of builtInPacks().flatMap(({ lazySteps }) => lazySteps ?? [])) {
    const names = (await load()).map(({ name }) => name);
    expect(names.filter((name) => !prefixes.some((prefix) => name.startsWith(prefix)))).toEqual([]);
  }
});

test('no two built-in steps have the same name', async () => {
  const names = (await allStepsOf(builtInPacks())).map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
});
