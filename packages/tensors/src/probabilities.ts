import {
  castTensor,
  choice,
  defineStep,
  described,
  failure,
  type ModelInfo,
  optional,
  options,
  quoted,
  sizeOf,
} from '@inferloom/core';
import { sigmoid } from '@inferloom/graph/tensor/map';
import { softmax } from '@inferloom/graph/tensor/reduce';
import * as z from 'zod/mini';
import { otherKindOf } from './model-kind';

export type Activation = 'none' | 'softmax' | 'sigmoid';

const OTHER_USES = {
  embedder: 'Name a model that has a head for this task, or use embedImage or embedText.',
  detector: 'Use detect.',
};

/** What makes probabilities of a model's output. */
export function activationOf({ name, outputs, postprocessing }: ModelInfo, given: Activation | undefined): Activation {
  // A softmax of an embedding would pass for the scores of numbered classes.
  const kind = given ? undefined : otherKindOf({ outputs });
  if (kind) {
    const reason = `The model "${name}" gives ${quoted(outputs.map((port) => port.name))}, and no scores for classes.`;
    throw failure('unsupported-model', reason, OTHER_USES[kind]);
  }
  const activation = given ?? postprocessing?.activation ?? 'unknown';
  if (activation !== 'unknown' && (given || outputs.length === 1)) return activation;
  const reason = `The model "${name}" does not show whether it gives logits or probabilities.`;
  throw failure('invalid-config', reason, 'Set "activation" to softmax, sigmoid or none.');
}

export const probabilities = defineStep({
  name: 'tensor.probabilities',
  description:
    "Turns a classifier's output `[N,C]` into probabilities. If the model ends in softmax or sigmoid, they stay as they are. Logits get a softmax, or a sigmoid when there is one class or the model's config is multi-label.",
  options: options({
    model: described('The model that gave the scores.', z.string()),
    activation: optional('What to apply, whatever the model says.', choice('none', 'softmax', 'sigmoid')),
  }),
  models: { model: { infoOnly: true, activation: true } },
  inputs: { tensor: 'tensor' },
  outputs: { tensor: 'tensor' },
  load: ({ options: given, models: { model } }) => activationOf(model, given.activation),
  run({ tensor }, { state: activation }) {
    const scores = castTensor(tensor, 'float32');
    if (activation === 'none') return { tensor: scores };
    const classes = sizeOf(tensor.shape.slice(tensor.shape.length > 1 ? 1 : 0));
    if (activation === 'sigmoid' || classes === 1) return { tensor: { ...scores, data: scores.data.map(sigmoid) } };
    if (tensor.shape.slice(1).filter((length) => length > 1).length > 1) {
      const reason = `The scores are [${tensor.shape}], so it is not clear which axis holds the classes.`;
      throw failure('invalid-config', reason, 'Use a model that gives one score a class, as [N,C].');
    }
    return { tensor: { ...scores, data: softmax(scores.data, classes) } };
  },
  shapes: ({ tensor }) => ({ tensor: { type: 'float32', shape: tensor?.shape } }),
  rowwise: ({ tensor }) => tensor.shape.length > 1,
});
