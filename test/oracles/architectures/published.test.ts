// Real checkpoints, by their names on the hub, on the compiler, against what record-published.py recorded.
import { createPipeline } from 'inferloom';
import { expect, test } from 'vitest';
import { groupPhoto, MODEL_CACHE } from '../../support/paths';
import { cosine, largestDifference } from '../vision/tools';
import recorded from './recorded/published.json';

process.env.INFERLOOM_CACHE = MODEL_CACHE;

/** One checkpoint stands for the BERT family, unless this is set. The others take 1.3 GB. */
const HAS_EVERY = Boolean(process.env.INFERLOOM_EVERY_CHECKPOINT);

async function run(context, config, inputs) {
  const pipeline = await createPipeline(config, { backend: 'wasm' }).catch((error) => {
    if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
    throw error;
  });
  context.onTestFinished(() => pipeline.dispose());
  expect(pipeline.backend.models.model.engine).toBe('compiled');
  return pipeline.run(inputs);
}

const outputsOf = (names) => Object.fromEntries(names.map((name) => [name, `run.${name}`]));

function onPhoto(context, model, outputs, settings = {}) {
  const steps = {
    pixels: { use: 'image.toTensor', with: { model: 'model', ...settings }, in: { image: 'image' } },
    run: { use: 'model.run', with: { model: 'model' }, in: { pixels: 'pixels.tensor' } },
  };
  const config = { inputs: { image: 'image' }, models: { model }, steps, outputs: outputsOf(outputs) };
  return run(context, config, { image: groupPhoto(2) });
}

/** Gives our numbers and the recorded ones for each text. The ids are those of the Python tokeniser. */
async function onTokens(context, source, { inputs, output, values }) {
  const each = (make) => Object.fromEntries(Object.entries(inputs).map(([name, rows]) => [name, make(name, rows)]));
  const config = {
    inputs: each(() => 'tensor'),
    models: { model: { source, ...(output === 'embedding' && { embed: 'text' }) } },
    steps: { run: { use: 'model.run', with: { model: 'model' }, in: each((name) => name) } },
    outputs: outputsOf([output]),
  };
  const tensorOf = (rows) => ({
    type: 'int64',
    shape: [rows.length, rows[0].length],
    data: BigInt64Array.from(rows.flat(), BigInt),
  });
  const { data, shape } = (
    await run(
      context,
      config,
      each((_, rows) => tensorOf(rows)),
    )
  )[output];
  expect(data.length).toBe(values.length);
  return inputs.input_ids.map((_, i) => [data, values].map((all) => all.slice(i * shape[1], (i + 1) * shape[1])));
}

const ranked = (data) => [...data.keys()].sort((a, b) => data[b] - data[a]);

test.for(['vit', 'mobilenet'])('%s gives the same top classes', async (name, context) => {
  const { source, classes, logits } = recorded[name];
  const { data } = (await onPhoto(context, source, ['logits'])).logits;
  expect(ranked(data).slice(0, 5)).toEqual(classes);
  expect(
    largestDifference(
      classes.map((index) => data[index]),
      logits,
    ),
  ).toBeLessThan(0.01);
});

test.for(['dinov2', 'siglip'])('%s gives the same embedding of a photo', async (name, context) => {
  const { source, embedding } = recorded[name];
  const { data } = (await onPhoto(context, { source, embed: 'image' }, ['embedding'])).embedding;
  expect(cosine(data, embedding)).toBeGreaterThan(0.9999);
});

test('DETR gives the same boxes', async (context) => {
  const { source, size, objects } = recorded.detr;
  const { logits, pred_boxes: boxes } = await onPhoto(context, source, ['logits', 'pred_boxes'], { size });
  const classes = logits.shape[2];
  expect(objects.length).toBeGreaterThan(2);
  for (const { query, class: index, box } of objects) {
    expect(ranked(logits.data.subarray(query * classes, (query + 1) * classes))[0]).toBe(index);
    expect(largestDifference(boxes.data.subarray(query * 4, query * 4 + 4), box)).toBeLessThan(0.001);
  }
});

test.for(['siglip', 'bert', 'crossEncoder', 'distilbert', 'mpnet', 'roberta'])(
  '%s agrees on texts',
  async (name, context) => {
    context.skip(!HAS_EVERY && name !== 'siglip' && name !== 'bert', 'needs INFERLOOM_EVERY_CHECKPOINT=1');
    const { source, text = recorded[name] } = recorded[name];
    for (const [ours, theirs] of await onTokens(context, source, text)) {
      if (text.output === 'logits') expect(largestDifference(ours, theirs)).toBeLessThan(0.001);
      else expect(cosine(ours, theirs)).toBeGreaterThan(0.99999);
    }
  },
);
