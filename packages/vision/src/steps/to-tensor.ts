import {
  choice,
  count,
  defineStep,
  described,
  describeTensor,
  failure,
  type ModelInfo,
  optional,
  options,
} from '@inferloom/core';
import * as z from 'zod/mini';
import { type Fit, fitImage, PLACEMENT, reductionToFit } from '../pixels/fit';
import { type ImagePort, imageShape, readImagePort, type TensorFormat, tensorWriter } from '../pixels/to-tensor';
import { sizeWithin } from './edges';
import { colourOptions, fitOptions, sizeSchema, toSize } from './options';

const TYPES = ['float32', 'uint8', 'int8', 'int32'] as const;

export const toTensor = defineStep({
  name: 'image.toTensor',
  description:
    'Resizes a picture and writes it as a tensor with a batch of 1. `placement` lets box decoders map back to it.',
  options: options({
    model: optional(
      "A model that sets the defaults: its input's size, layout and type, and its [published preprocessing](formats.md#what-a-model-says-of-itself). If it publishes none and takes floats, `mean` or `scale` is required.",
      z.string(),
    ),
    size: optional("One side, or `[width, height]`. By default the model's, or else the picture's own.", sizeSchema),
    edges: optional(
      'In place of `size`, keeps the proportions: the shorter side becomes `shortest`, unless the longer would pass `longest`.',
      options({ shortest: described('In pixels.', count), longest: optional('In pixels.', count) }),
    ),
    ...fitOptions,
    layout: optional('`nchw` by default.', choice('nchw', 'nhwc')),
    ...colourOptions,
    type: optional('`float32` by default.', choice(...TYPES)),
  }),
  models: { model: { infoOnly: true } },
  // A config that gives both numbers has the same results whether or not other files can be reached.
  ports: ({ mean, scale }) =>
    mean === undefined || scale === undefined ? { models: { model: { infoOnly: true, preprocessing: true } } } : {},
  inputs: { image: 'image' },
  outputs: { tensor: 'tensor', placement: PLACEMENT },
  load({ options: given, models: { model } }) {
    const port = model && findImagePort(model);
    const published = model?.preprocessing;
    if (given.edges && (given.size ?? port?.size))
      throw failure('invalid-config', '"edges" is set, but the size is fixed.', 'Leave out "edges".');
    const size =
      given.size === undefined ? (port?.size ?? (given.edges ? undefined : published?.size)) : toSize(given.size);
    const edges = given.edges ?? published?.edges;
    const fit: Omit<Fit, 'size'> = {
      resize: given.resize ?? published?.resize ?? 'stretch',
      filter: given.filter ?? published?.filter ?? 'bilinear',
      cropFraction: given.cropFraction ?? published?.cropFraction,
      cropRounding: published?.cropRounding,
      align: given.align,
      pad: given.pad ?? published?.pad,
    };
    const format: TensorFormat = {
      layout: given.layout ?? port?.layout ?? 'nchw',
      colour: given.colour ?? (port?.channels === 1 ? 'grey' : 'rgb'),
      mean: given.mean ?? published?.mean ?? 0,
      scale: given.scale ?? published?.scale ?? 1,
      type: given.type ?? TYPES.find((type) => type === port?.type) ?? 'float32',
    };
    const isScaled = (given.mean ?? given.scale) !== undefined;
    const isGuess = format.type === 'float32' && !isScaled && !published && !model?.takesRawPixels;
    if (model && isGuess) {
      throw failure(
        'invalid-config',
        `The model "${model.name}" does not say how its pixels are scaled.`,
        'Set "scale" and "mean" as in its training: scale 255 for 0 to 1, 127.5 for both for -1 to 1, or scale 1 for 0 to 255. Set "colour" if it is not rgb.',
      );
    }
    if (published && !size && !edges)
      throw failure('invalid-config', `The model "${model.name}" does not say its size.`, 'Set "size", such as 640.');
    return { size, edges, fit, format, isGuess, write: tensorWriter(format) };
  },
  images: {
    gpu: true,
    maxReduction: (image, { state: { size, edges, fit } }) =>
      size || edges ? reductionToFit(image, { ...fit, size: size ?? sizeWithin(image, edges) }) : 1,
  },
  run({ image }, { state: { size, edges, fit, isGuess, write } }) {
    const fitted = fitImage(image, { ...fit, size: size ?? sizeWithin(image, edges) });
    const tensor = write(fitted.image);
    // Not enumerable, so a tensor that is an output reaches the caller as `{ type, shape, data }`.
    if (isGuess) Object.defineProperty(tensor, 'unscaled', { value: true });
    return { tensor, placement: fitted.placement };
  },
  shapes: (_, { size, format }) => ({ tensor: { type: format.type, shape: imageShape(format, size) } }),
});

function findImagePort(model: ModelInfo): ImagePort & { type: string } {
  for (const input of model.inputs) {
    const port = readImagePort(input);
    if (port) return { ...port, type: input.type };
  }
  const reason = `The model "${model.name}" takes no picture: its inputs are ${model.inputs.map(describeTensor).join(', ')}.`;
  throw failure('unsupported-model', reason, 'Leave out "model" here, and give "size" and "layout".');
}
