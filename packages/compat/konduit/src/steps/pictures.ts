// The first generation's IMAGE step: the steps before and after `image.toTensor`.
import { defineStep, failure, isImage, options } from '@inferloom/core';
import { convert, isIn, RECORDS, share } from './cells';

export const pictures = defineStep({
  name: 'konduit.pictures',
  description: 'Finds the pictures among the cells of some records.',
  options: options({ share }),
  inputs: { records: RECORDS },
  outputs: { images: 'image[]' },
  run: ({ records }, { options: { share } }) => ({
    images: records.flatMap((cells, index) => (isIn(index, share) ? cells.filter(isImage) : [])),
  }),
});

export const putTensors = defineStep({
  name: 'konduit.putTensors',
  description: 'Puts tensors in place of those pictures. Every other cell must be a tensor already.',
  options: options({ share }),
  inputs: { records: RECORDS, tensors: [{ tensor: 'tensor' }] },
  outputs: { records: RECORDS },
  run({ records, tensors }, { options: { share } }) {
    const made = tensors.values();
    const replace = (cell: unknown): unknown => {
      if (isImage(cell)) return made.next().value?.tensor;
      if (typeof cell !== 'string' && !(cell instanceof Uint8Array)) return convert(cell, 'tensor', 'The picture');
      const reason = 'An IMAGE step takes a picture or a tensor, and never reads a path or bytes from a record.';
      throw failure('invalid-image', reason, 'Send the file as an image.');
    };
    return { records: records.map((cells, index) => (isIn(index, share) ? cells.map(replace) : cells)) };
  },
});
