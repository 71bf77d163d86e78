import {
  castTensor,
  defineStep,
  described,
  describeTensor,
  failure,
  type ModelInfo,
  optional,
  options,
  type Port,
  quoted,
  suggest,
  type Tensor,
} from '@inferloom/core';
import { sigmoid } from '@inferloom/graph/tensor/map';
import { normalise, softmax } from '@inferloom/graph/tensor/reduce';
import { dot } from '@inferloom/search/similarity';
import * as z from 'zod/mini';
import { imageFeeder } from './feed';

/** As checkpoints and their exports name a whole picture's vector, the best first. */
const EMBEDDINGS = ['embedding', 'image_embeds', 'pooler_output'];

const isVector = ({ name, shape }: Port): boolean =>
  name !== 'logits' && shape !== undefined && shape.slice(2).every((length) => length === 1);

function outputOf({ name: model, outputs }: ModelInfo, given: string | undefined): Port {
  const names = outputs.map(({ name }) => name);
  const named = (name: string): Port | undefined => outputs.find((port) => port.name === name);
  if (given !== undefined && !named(given))
    throw failure('invalid-config', `The model "${model}" has no output "${given}".`, suggest(given, names, 'outputs'));
  const [vector, second] = outputs.filter(isVector);
  const port =
    (given === undefined ? EMBEDDINGS : [given]).map(named).find(Boolean) ??
    (second ? undefined : (vector ?? named('last_hidden_state')));
  if (port) return port;
  const reason = `It is not clear that the model "${model}" gives an embedding: its outputs are ${quoted(names)}.`;
  throw failure('invalid-config', reason, 'Set "output" to the one to use, or name an embedding model.');
}

/** Of a vector for each token, the first is the class token's. */
function vectorOf(tensor: Tensor): Float32Array {
  const [{ shape }, { data }] = [tensor, castTensor(tensor, 'float32')];
  if (shape[0] === 1 && shape.slice(2).every((length) => length === 1)) return data;
  if (shape[0] === 1 && shape.length === 3) return data.subarray(0, shape[2]);
  const reason = `The output is ${describeTensor(tensor)}, and not one picture's vector.`;
  throw failure('tensor-mismatch', reason, 'Set "output" to a pooled one, and split a batch with forEach.');
}

export const embed = defineStep({
  name: 'image.embed',
  description: "A picture's embedding, of unit length, from the tensor that `image.toTensor` made of it.",
  options: options({
    model: described('The embedder. A checkpoint loses any classifier.', z.string()),
    output: optional(
      'By default `embedding`, `image_embeds`, `pooler_output`, the only vector, or the class token of `last_hidden_state`.',
      z.string(),
    ),
  }),
  models: { model: { embed: 'image' } },
  images: { gpu: true },
  inputs: { tensor: 'tensor' },
  outputs: { embedding: 'vector' },
  load: ({ options: given, models: { model } }) => ({ feed: imageFeeder(model), port: outputOf(model, given.output) }),
  async run({ tensor }, { models: { model }, state: { feed, port } }) {
    const outputs = await model.run(feed(tensor), [port.name]);
    return { embedding: normalise(vectorOf(outputs[port.name] as Tensor)) };
  },
  shapes(_, { port: { shape } }) {
    return { embedding: { type: 'float32', shape: [shape?.[shape.length === 3 ? 2 : 1] ?? null] } };
  },
});

export const match = defineStep({
  name: 'image.match',
  description:
    'How well each text describes a picture, as `[1,N]` probabilities, from their embeddings by the two towers of an image-text model.',
  options: options({ model: described('Either tower, for the scale and bias that it was trained with.', z.string()) }),
  models: { model: { infoOnly: true } },
  inputs: { image: 'vector', texts: 'vector[]' },
  outputs: { tensor: 'tensor' },
  load({ models: { model } }) {
    if (model.postprocessing?.similarity) return model.postprocessing.similarity;
    const reason = `The model "${model.name}" does not say how it scores a picture against words.`;
    throw failure('unsupported-model', reason, 'Name a SigLIP checkpoint. For class names, set "labels" on the model.');
  },
  run({ image, texts }, { state: { scale, bias, activation } }) {
    const logits = Float32Array.from(texts, (text) => {
      if (text.length === image.length) return scale * dot(image, text) + bias;
      const reason = `The picture's embedding has ${image.length} numbers, and a text's has ${text.length}.`;
      throw failure('tensor-mismatch', reason, 'Use the two towers of one model.');
    });
    const data = activation === 'sigmoid' ? logits.map(sigmoid) : softmax(logits);
    const tensor: Tensor = { type: 'float32', shape: [1, data.length], data };
    return { tensor };
  },
});
