import { allocate, failure, type ModelInfo, quoted, sizeOf, type Tensor, type Tensors } from '@inferloom/core';

/** Gives a model's inputs for a tensor of pixels. An export from transformers may ask which are padding, and none is. */
export function imageFeeder({ name: model, inputs }: ModelInfo): (pixels: Tensor) => Tensors {
  const mask = inputs.find(({ name }) => name === 'pixel_mask');
  const [image, other] = inputs.filter((port) => port !== mask);
  if (!image || other) {
    const reason = `The model "${model}" takes ${quoted(inputs.map(({ name }) => name))}, and not just a picture.`;
    throw failure('unsupported-model', reason, 'Name one that does, or run it with model.run.');
  }
  return (pixels) => {
    if (!mask) return { [image.name]: pixels };
    const shape = pixels.shape.toSpliced(1, 1).map((length, axis) => mask.shape?.[axis] ?? length);
    const data = (allocate(mask.type, sizeOf(shape)) as Float32Array).fill(
      (mask.type.endsWith('int64') ? 1n : 1) as number,
    );
    return { [image.name]: pixels, [mask.name]: { type: mask.type, shape, data } };
  };
}
