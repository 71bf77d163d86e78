import { allStepsOf } from '@inferloom/runtime/service/steps';
import { classifyText, embedText, rerank } from '@inferloom/text/preset';
import { expect, test } from 'vitest';
import { builtInPacks } from './index';
import { IN_TEXT_WORKER, isTextOnly } from './text-only';
import { builtInPacks as textPacks } from './text-worker';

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

test('the text worker has every step that a page sends to it, and runs the text presets', async () => {
  const sent = async (packs) =>
    (await allStepsOf(packs)).map(({ name }) => name).filter((name) => IN_TEXT_WORKER.test(name));
  expect((await sent(textPacks())).sort()).toEqual((await sent(builtInPacks())).sort());
  const mixed = { steps: { ...embedText().steps, group: { steps: { crop: { use: 'image.crop' } } } } };
  const configs = [embedText(), classifyText({ list: true }), rerank(), mixed, { steps: {} }, 'embed.yaml', null];
  expect(configs.map(isTextOnly)).toEqual([true, true, true, false, false, false, false]);
});
