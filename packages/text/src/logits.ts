import {
  castTensor,
  defineStep,
  failure,
  joinTensors,
  type ModelInfo,
  options,
  quoted,
  type Tensor,
} from '@inferloom/core';
import { loadTextModel, type RunTexts, textModelOptions } from './text-model';
import { rowsOf } from './tokens';

export interface Classifier {
  run: RunTexts<Tensor<'float32'>>;
  /** `null` where the model does not say. */
  classes: number | null;
}

function loadClassifier(model: ModelInfo, maxLength: number | undefined, takesPairs: boolean): Classifier {
  const { name, outputs } = model;
  const port = outputs.find((each) => each.name === 'logits') ?? (outputs.length === 1 ? outputs[0] : undefined);
  if (!port || /embed|hidden/.test(port.name) || (port.shape && port.shape.length !== 2)) {
    const reason = `The model "${name}" gives ${quoted(outputs.map((each) => each.name))}, and no scores for a whole text.`;
    throw failure('unsupported-model', reason, 'Name a model for sequence classification, or a cross-encoder.');
  }
  const read = (tensor: Tensor) => castTensor(tensor, 'float32');
  return {
    run: loadTextModel(model, { maxLength, takesPairs, output: port.name, read }),
    classes: port.shape?.[1] ?? null,
  };
}

export const logits = defineStep({
  name: 'text.logits',
  description:
    "A classifier's logits `[N,C]` for a text or a list of them, by the repository's own tokeniser. `pair` is as in `text.tokenise`.",
  options: options(textModelOptions),
  models: { model: { text: true } },
  inputs: { text: 'json', 'pair?': 'json' },
  outputs: { tensor: 'tensor' },
  load: ({ options: { maxLength }, models: { model }, wiring }) =>
    loadClassifier(model, maxLength, wiring.inputs.includes('pair')),
  async run(inputs, { models: { model }, state: { run, classes } }) {
    const rows = await run(model, rowsOf(inputs));
    const shape = [rows.length, rows[0]?.data.length ?? classes ?? 0];
    return {
      tensor:
        rows.length > 0 ? joinTensors(rows, shape) : { type: 'float32' as const, shape, data: new Float32Array() },
    };
  },
  shapes: (_, { classes }) => ({ tensor: { type: 'float32', shape: [null, classes] } }),
});

function checkOneScore({ name }: ModelInfo, classes: number): void {
  if (classes === 1) return;
  const reason = `The model "${name}" gives ${classes} logits for a pair of texts.`;
  throw failure('unsupported-model', reason, 'Name a cross-encoder that gives one, or use the step text.logits.');
}

export const rerank = defineStep({
  name: 'text.rerank',
  description:
    "A cross-encoder's logit for the query with each text, in the texts' order. A higher one is a better match.",
  options: options(textModelOptions),
  models: { model: { text: true } },
  inputs: { query: 'string', texts: 'string[]' },
  outputs: { scores: 'number[]' },
  load({ options: { maxLength }, models: { model } }) {
    const { run, classes } = loadClassifier(model, maxLength, true);
    checkOneScore(model, classes ?? 1);
    return run;
  },
  async run({ query, texts }, { models: { model }, state: run }) {
    const rows = await run(model, rowsOf({ text: query, pair: texts }));
    checkOneScore(model, rows[0]?.data.length ?? 1);
    return { scores: rows.map(({ data }) => data[0] as number) };
  },
});
