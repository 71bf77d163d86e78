import { expect, test, vi } from 'vitest';
import * as z from 'zod/mini';
import { prepare } from './prepare';

const step = (name) => ({ name, inputs: {}, outputs: { value: 'number' }, run: () => ({ value: 1 }) });
const using = (use) => ({ inputs: {}, steps: { only: { use } }, outputs: { value: 'only.value' } });
const lazy = (name) => ({ prefixes: [`${name}.`], load: vi.fn(async () => [step(`${name}.count`)]) });

function setUp() {
  const dialect = {
    description: 'a recipe',
    options: { fruit: z.optional(z.string()) },
    recognises: (config) => 'recipe' in config,
    translate: async ({ dialectOptions }) => ({
      document: { value: using(`${dialectOptions.fruit}.count`) },
      notices: ['Translated.'],
    }),
  };
  const [apples, pears] = [lazy('apples'), lazy('pears')];
  const packs = [
    { steps: [step('apples.eager')], lazySteps: apples, presets: { orchard: 'inferloom/fruit' } },
    { lazySteps: pears, dialect },
  ];
  const platform = { packs, backends: ['wasm'], store: {}, loadSteps: async () => [] };
  return {
    open: (config, options = {}) => prepare({ config, options, base: 'file:///', modules: [] }, platform),
    loads: () => [apples, pears].map(({ load }) => load.mock.calls.length),
  };
}

test.for([
  ['apples.eager', [0, 0]],
  ['apples.count', [1, 0]],
  ['pears.count', [0, 1]],
])('a config with %s loads only the lazy steps that it needs', async ([use, expected]) => {
  const { open, loads } = setUp();
  await open(using(use));
  expect(loads()).toEqual(expected);
});

test('a misspelt step gets a suggestion from a pack that was not loaded', async () => {
  await expect(setUp().open(using('peers.count'))).rejects.toThrow('"pears.count"');
});

test('a dialect translates the configs that it recognises, and only those take its options', async () => {
  const { open } = setUp();
  expect(await open({ recipe: 1 }, { fruit: 'pears' })).toMatchObject({
    config: using('pears.count'),
    notices: ['Translated.'],
  });
  await expect(open(using('pears.count'), { fruit: 'pears' })).rejects.toThrow('The option "fruit" is for a recipe.');
  await expect(open({ recipe: 1 }, { fruit: 1 })).rejects.toMatchObject({ code: 'invalid-options' });
});

test("a preset's name in place of a config names its module", async () => {
  await expect(setUp().open('orchard')).rejects.toThrow('Import orchard from "inferloom/fruit"');
});
