import fc from 'fast-check';
import { expect, test } from 'vitest';
import { floats, runStep } from '../../../test/oracles/vision/tools';
import { embed, embedLabels, embedList } from './embed';
import { batchByLength } from './length-queue';
import { logits, rerank } from './logits';

const VOCABULARY = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', 'a', 'b', 'A', 'query'].join('\n');
const port = (name, ...shape) => ({ name, type: 'float32', shape: [null, ...shape] });

/** A token's vector is [1, its id], and a text's logit the sum of its ids. `fed` has the ids of each call. */
function fakeModel({ text = {}, config = {}, ...more } = {}) {
  const fed: string[] = [];
  const tokeniser = { 'vocab.txt': VOCABULARY, 'tokenizer_config.json': JSON.stringify(config) };
  async function run({ input_ids: { data } }) {
    const ids = Array.from(data, Number);
    fed.push(ids.join(''));
    const [vectors, sum] = [ids.map((id) => [1, id]), ids.reduce((a, b) => a + b)];
    return { last_hidden_state: floats([1, ids.length, 2], vectors), logits: floats([1, 1], [sum]) };
  }
  const inputs = [port('input_ids', null), port('attention_mask', null)];
  const outputs = [port('last_hidden_state', null, 2), port('logits', 1)];
  return { name: 'm', inputs, outputs, text: { tokeniser, ...text }, run, fed, ...more };
}

const runOn = (model, step, inputs, options = {}) => runStep(step, inputs, { model: 'm', ...options }, { model });
const unit = (...values) => values.map((value) => expect.closeTo(value / Math.hypot(...values), 6));

test('a list keeps its order, and padding does not count', async () => {
  const model = fakeModel();
  const { embeddings } = await runOn(model, embedList, { texts: ['a', 'b b a', ''] });
  expect(model.fed).toEqual(['25543', '24300', '23000']);
  expect(embeddings.map((each) => [...each])).toEqual([unit(3, 9), unit(5, 19), unit(2, 5)]);
});

test.for([
  [{ pooling: ['cls'] }, {}, unit(1, 2)],
  [{ pooling: ['cls'] }, { pooling: 'max' }, unit(1, 5)],
  [{ pooling: ['max', 'mean-sqrt-length'] }, {}, unit(1, 5, 2, 7)],
])('with %j and %j, tokens are pooled', async ([text, options, expected]) => {
  expect([...(await runOn(fakeModel({ text }), embed, { text: 'a b' }, options)).embedding]).toEqual(expected);
});

const PROMPTS = { prompts: { query: 'query ', passage: 'b ' }, defaultPrompt: 'passage' };

test.for([
  [{}, {}, '24553'],
  [{ config: { do_lower_case: false } }, {}, '26553'],
  [{ config: { do_lower_case: false }, text: { lowerCase: true } }, {}, '24553'],
  [{ text: { maxLength: 3 } }, {}, '243'],
  [{ text: { maxLength: 3, positions: 4 } }, { maxLength: 4 }, '2453'],
  [{ config: { truncation_side: 'left' } }, { maxLength: 4 }, '2553'],
  [{ text: { maxLength: 7, padding: 'max' }, config: { pad_token: { content: '[UNK]' } } }, {}, '2455311'],
  [{ inputs: [port('input_ids', 4)] }, {}, '2453'],
  [{ config: { added_tokens_decoder: { 8: { content: 'b b' } } } }, {}, '2483'],
  [{ text: PROMPTS }, {}, '254553'],
  [{ text: PROMPTS }, { prompt: 'query' }, '274553'],
  [{ text: PROMPTS }, { prefix: '' }, '24553'],
])('a model with %j, given %j, is fed %s', async ([settings, options, ids]) => {
  const model = fakeModel(settings);
  await runOn(model, embed, { text: 'A b b' }, options);
  expect(model.fed).toEqual([ids]);
});

test('a model with no mask gets no padding', async () => {
  const model = fakeModel({ inputs: [port('input_ids', null)] });
  await runOn(model, embedList, { texts: ['a', 'b b'] });
  expect(model.fed).toEqual(['2553', '243']);
});

test('the start of a long text is found past any spaces', async () => {
  const model = fakeModel();
  await runOn(model, embed, { text: `${' '.repeat(9000)}b${' a'.repeat(2e6)}` }, { maxLength: 5 });
  expect(model.fed).toEqual(['25443']);
});

test("a config's texts are embedded once", async () => {
  const models = { model: fakeModel() };
  const context = { options: { texts: ['a', 'b'] }, models };
  const state = embedLabels.load(context);
  const runOnce = () => embedLabels.run({}, { ...context, state });
  (await runOnce()).embeddings[0].fill(0);
  expect([...(await runOnce()).embeddings[0]]).toEqual(unit(3, 9));
  expect(models.model.fed).toHaveLength(2);
});

test('each text is scored with the query, and no texts call no model', async () => {
  const model = fakeModel();
  expect(await runOn(model, rerank, { query: 'a', texts: [] })).toEqual({ scores: [] });
  expect(await runOn(model, logits, { text: [] })).toEqual({ tensor: floats([0, 1], []) });
  expect(model.fed).toEqual([]);
  expect(await runOn(model, rerank, { query: 'a', texts: ['', 'b'] })).toEqual({ scores: [12, 17] });
});

test.for([
  [embed, { inputs: [port('pixels', 3)] }, {}, 'not the tokens of a text'],
  [embed, { outputs: [port('logits', 2)] }, {}, 'and no embedding'],
  [embed, { outputs: [port('embedding', 2)] }, { pooling: 'cls' }, 'pools its tokens itself'],
  [embed, { text: PROMPTS }, { prompt: 'qeury' }, 'Did you mean "query"'],
  [embed, {}, { prompt: 'query', prefix: 'a' }, 'Both'],
  [embed, { text: { positions: 4 } }, { maxLength: 5 }, 'takes at most 4 tokens'],
  [embed, { text: { tokeniser: {} } }, {}, 'There is none'],
  [embed, { text: { tokeniser: { 'tokenizer.json': '{"model":' } } }, {}, 'tokeniser cannot be read'],
  [embed, { config: { tokenizer_class: 'BertJapaneseTokenizer' } }, {}, 'whose vocabulary is not read'],
  [logits, { outputs: [port('embedding', 2)] }, {}, 'no scores for a whole text'],
  [logits, { outputs: [port('logits', null, 9)] }, {}, 'no scores for a whole text'],
  [rerank, { outputs: [port('logits', 3)] }, {}, 'gives 3 logits'],
  [rerank, {}, { maxLength: 3 }, 'no room'],
])('a wrong model or option is refused: %#', ([step, settings, options, words]) =>
  expect(runOn(fakeModel(settings), step, {}, options)).rejects.toThrow(words),
);

test('batches hold every text once, with little padding and a bounded size', () => {
  const holds = (lengths) => {
    const items = lengths.map((length) => ({ length }));
    const batches = batchByLength(items, true);
    expect([new Set(batches.flat()).size, batches.flat().length]).toEqual([items.length, items.length]);
    for (const batch of batches) {
      const padded = batch.length * Math.max(...batch.map(({ length }) => length));
      const tokens = batch.reduce((sum, { length }) => sum + length, 0);
      expect([batch[0].length * batch.length, padded <= 2048, tokens >= 0.95 * padded - 12]).toEqual([
        padded,
        true,
        true,
      ]);
    }
  };
  fc.assert(fc.property(fc.array(fc.integer({ min: 2, max: 512 }), { maxLength: 200, size: 'max' }), holds), {
    seed: 1,
    numRuns: 30,
  });
  expect(batchByLength(Array(100).fill({ length: 16 }), true)).toHaveLength(1);
});
