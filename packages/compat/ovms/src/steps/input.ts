import {
  castTensor,
  defineStep,
  described,
  failure,
  type Image,
  locate,
  optional,
  options,
  type Tensor,
  withDefault,
} from '@inferloom/core';
import { elementType } from '@inferloom/tensors/arrays/convert';
import * as z from 'zod/mini';
import { describeSpec, intersect, type Spec, toTensorSpec } from '../spec';
import { fromImages } from './images';

const length = z.int().check(z.gte(0));
const MAX_PADDED_BYTES = 2 ** 30;

export const input = defineStep({
  name: 'ovms.input',
  description:
    'Checks an input of an OVMS model or pipeline. Pictures become a tensor as in OVMS: BGR, channels last, from 0 to 255, resized to fit. Connect all of the forms that the input may take; a run gives one.',
  options: options({
    name: described('What errors call it.', z.string()),
    type: optional('Its element type.', z.clone(elementType)),
    shape: optional(
      'For each dimension: a length, `null` for any, or `[least, most]`.',
      z.array(z.union([length, z.null(), z.tuple([length, length])])),
    ),
    layout: optional('Such as `NHWC`.', z.string()),
    channels: optional('How many a picture needs, where the shape does not say.', length),
    split: withDefault('Each picture is a batch of its own, for a split request.', z.boolean(), false),
  }),
  inputs: { 'tensor?': 'tensor', 'image?': 'image', 'images?': 'image[]' },
  outputs: { tensor: 'tensor' },
  load: ({ options: spec }) => ({ tensor: spec.type && toTensorSpec(spec) }),
  inputShapes: (specs) => specs,
  shapes: (_, specs) => specs,
  run({ tensor, image, images }, { options: { name, split, ...spec } }) {
    try {
      const forms = [tensor, image, images].filter(Boolean).length;
      if (forms !== 1) {
        const reason = `The input "${name}" is ${forms ? 'given more than once' : 'missing'}.`;
        throw failure('invalid-input', reason, 'Give it either as a tensor or as pictures.');
      }
      return { tensor: conform(tensor ?? decode(images ?? (image ? [image] : []), spec, split, name), spec, name) };
    } catch (thrown) {
      throw locate(thrown, { input: name }, 'invalid-input', 'Check the value.');
    }
  },
});

function decode(images: Image[], spec: Spec, isSplit: boolean, name: string): Tensor {
  // Checked before the pixels are converted, since the batch could be large.
  if (!intersect({ shape: [images.length] }, { shape: spec.shape?.slice(0, 1) })) {
    const reason = `Invalid input batch size: "${name}" takes ${describeSpec(spec)}, but got ${images.length} pictures.`;
    throw failure('invalid-input', reason, 'Send as many as its first dimension, or set "batch_size".');
  }
  return fromImages(images, spec, isSplit);
}

function conform(given: Tensor, spec: Spec, name: string): Tensor {
  const isText = given.type === 'string' && given.shape.length === 1;
  const tensor = isText && spec.type === 'uint8' && spec.shape?.length === 2 ? toRows(given.data as string[]) : given;
  if (intersect({ shape: tensor.shape }, spec)) return castTensor(tensor, spec.type ?? tensor.type);
  const reason = `Invalid input shape: "${name}" takes ${describeSpec(spec)}, but got [${tensor.shape}].`;
  throw failure('invalid-input', reason, 'Send that shape.');
}

/** A row of UTF-8 for each string, with at least one zero after it. */
function toRows(strings: string[]): Tensor {
  const rows = strings.map((text) => new TextEncoder().encode(text));
  const width = 1 + rows.reduce((longest, row) => Math.max(longest, row.length), 0);
  if (rows.length * width > MAX_PADDED_BYTES) {
    throw failure('invalid-input', 'Padded to one length, the strings are over 1 GiB.', 'Send fewer at a time.');
  }
  const data = new Uint8Array(rows.length * width);
  for (const [index, row] of rows.entries()) data.set(row, index * width);
  return { type: 'uint8', shape: [rows.length, width], data };
}
