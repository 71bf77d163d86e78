import { castTensor, defineStep, described, failure, options, type Tensor, withDefault } from '@inferloom/core';
import { normalise as toUnitLength } from '@inferloom/graph/tensor/reduce';
import { resizeImage } from '@inferloom/vision/pixels/resize';
import { type TensorFormat, tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import { colourOptions } from '@inferloom/vision/steps/options';
import * as z from 'zod/mini';
import { type AlignedFace, describeEmbedder, type Embedder, knowsPixels, standardFraming } from '../embedders';
import { SFACE_8_BIT, SFACE_RANGES } from '../sface';
import { spaceNamer } from '../space';
import { alignFace } from './align';

export const embed = defineStep({
  name: 'faces.embed',
  description:
    "Turns an aligned face into a vector. Any embedder needs `mean` or `scale`, but for SFace, dlib's ResNet and one whose graph normalises its pixels.",
  options: options({
    model: described('The embedder.', z.string()),
    ...colourOptions,
    normalise: withDefault('Scales the vector to unit length, so that a dot product is a cosine.', z.boolean(), true),
  }),
  models: { model: { identity: true, ranges: { [SFACE_8_BIT]: SFACE_RANGES } } },
  images: { gpu: true },
  inputs: { image: 'image' },
  outputs: { embedding: 'vector', space: 'string' },
  load({ options: { colour, mean, scale }, models: { model } }) {
    const embedder = describeEmbedder(model);
    const { layout, channels } = embedder;
    const colouring = model.takesRawPixels ? undefined : embedder.colouring;
    // A wrong guess would give vectors that look fine and match badly.
    if (!knowsPixels(model) && mean === undefined && scale === undefined) {
      const reason = `The model "${model.name}" is neither SFace nor dlib's ResNet, and its graph does not normalise its pixels, so how to scale them is not known.`;
      throw failure(
        'unsupported-model',
        reason,
        'Give "mean" and "scale" (127.5 for both suits ArcFace), and "colour".',
      );
    }
    const format: TensorFormat = {
      layout,
      colour: colour ?? (channels === 1 ? 'grey' : 'rgb'),
      mean: mean ?? colouring?.mean ?? 0,
      scale: scale ?? colouring?.scale ?? 1,
      type: 'float32',
    };
    return { embedder, write: tensorWriter(format), spaceOf: spaceNamer(model.identity as string, embedder, format) };
  },
  async run({ image }, { options: { normalise }, models: { model }, state: { embedder, write, spaceOf } }) {
    const crop = reframe(image, embedder);
    const outputs = await model.run({ [embedder.input]: write(crop) }, [embedder.output]);
    const embedding = castTensor(outputs[embedder.output] as Tensor, 'float32').data;
    return { embedding: normalise ? toUnitLength(embedding) : embedding, space: spaceOf(crop) };
  },
  shapes: (_, { embedder }) => ({ embedding: { type: 'float32', shape: [embedder.length] } }),
});

/** A crop that was made for another embedder is moved onto this one's template. */
function reframe(crop: AlignedFace, { size, template }: Embedder): AlignedFace {
  if (!size || (crop.width === size[0] && crop.height === size[1])) return crop;
  const moved = crop.template && alignFace(crop, crop.template, template ? { size, template } : standardFraming(size));
  return moved ?? resizeImage(crop, ...size, 'bilinear');
}
