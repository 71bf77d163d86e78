import { configPlatform } from '@inferloom/node/config-platform';
import { ModelStore } from '@inferloom/store/store';
import { repositoryTokeniser } from '@inferloom/text/tokeniser/repository';
import { expect, test } from 'vitest';
import { MODEL_CACHE, needs } from '../../support/paths';
import recorded from './recorded.json' with { type: 'json' };
import { skipWithoutHub } from './support';

process.env.INFERLOOM_CACHE = MODEL_CACHE;

async function textOf(source) {
  const files = await new ModelStore(configPlatform.store, { cache: true }).open({ source, model: 'words', base: '' });
  await files.keep();
  return new TextDecoder().decode(files.bytes);
}

test.for(Object.entries(recorded.tokenisers))('%s gives the ids of transformers', async ([name, expected], context) => {
  needs(context, 'slow');
  const reading = expected.files.map(async (file) => [file, await textOf(`hf:${name}/${file}`)]);
  const tokeniser = repositoryTokeniser(Object.fromEntries(await Promise.all(reading).catch(skipWithoutHub(context))));
  const budget = recorded.maxTokens - tokeniser.specials[0];
  expect(recorded.texts.map((text) => tokeniser.encode(text, undefined, budget).ids.join(' '))).toEqual(expected.ids);
});
