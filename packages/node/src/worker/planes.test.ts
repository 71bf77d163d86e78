import { joinTensors } from '@inferloom/core/values/tensor';
import { tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import { expect, test } from 'vitest';
import { reusingPlanes } from './planes';

const picture = (width, seed) => ({
  width,
  height: 3,
  data: Uint8ClampedArray.from({ length: width * 12 }, (_, i) => (i * 37 + seed) % 256),
});

test.for([
  { colour: 'bgr', mean: [1, 2, 3], scale: [4, 5, 6] },
  { colour: 'bgr', mean: 0, scale: 1 },
  { colour: 'rgb', mean: 0, scale: 1 },
])('tensors in kept buffers equal fresh ones, for batches, several inputs and changing sizes (%#)', async (format) => {
  const write = tensorWriter({ layout: 'nchw', type: 'float32', ...format });
  const read = (feeds) => Object.values(feeds).map(({ data }) => data);
  const session = await reusingPlanes({ open: async () => ({ run: read }) }).open();
  const feedsOf = (width) => ({
    batch: joinTensors([write(picture(width, 1)), write(picture(width, 2))], [2, 3, 3, width]),
    single: write(picture(width, 3)),
    plain: { type: 'int32', shape: [1], data: Int32Array.of(width) },
  });
  for (const width of [5, 8, 2, 4, 12, 9]) expect(session.run(feedsOf(width))).toEqual(read(feedsOf(width)));
  expect(session.run(feedsOf(4))[0].buffer).toBe(session.run(feedsOf(7))[0].buffer);
});
