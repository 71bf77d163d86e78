import fc from 'fast-check';
import { expect, test } from 'vitest';
import { storageOf } from './storage';
import { lazyTensor } from './tensor';
import { decodeValue, encodeValue } from './wire';

const image = fc
  .tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 4 }), fc.nat(255))
  .map(([width, height, seed]) => ({
    width,
    height,
    data: Uint8ClampedArray.from({ length: width * height * 4 }, (_, i) => (i % 4 === 3 ? 255 : (seed + i * 7) % 256)),
  }));
const array = fc.oneof(
  fc.float32Array(),
  fc.uint8Array(),
  fc.int16Array(),
  fc.bigInt64Array(),
  fc.bigUint64Array(),
  fc.float64Array(),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.double(),
      fc.string({ unit: 'binary' }),
      fc.bigInt(-(2n ** 63n), 2n ** 64n),
      fc.constantFrom(null, undefined, true),
      array,
      image,
    ),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(fc.constantFrom('$', 'value', 'length', 'a', '7', '__proto__'), tie('value'), {
      noNullPrototype: true,
    }),
  ),
}));

test('any value comes back as it was, wherever the message starts', () => {
  fc.assert(
    fc.property(value, fc.nat(8), (sent, offset) => {
      const message = encodeValue([sent, sent]);
      const moved = new Uint8Array(message.length + offset).subarray(offset);
      moved.set(message);
      expect(decodeValue(moved)).toEqual([sent, sent]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('the layout is as documented', () => {
  const header = '{"v":{"$":"int16","length":2}}';
  const expected = Buffer.concat([
    Buffer.from('ILM1\x1e\0\0\0'),
    Buffer.from(`${header}\0\0`),
    Buffer.of(1, 0, 254, 255, 0, 0, 0, 0),
  ]);
  expect(Buffer.from(encodeValue({ v: Int16Array.of(1, -2) }))).toEqual(expected);
});

test('an image takes three bytes a pixel, once however often it is used', () => {
  const frame = { width: 100, height: 100, data: new Uint8ClampedArray(40_000).fill(255), template: [1] };
  const message = encodeValue([frame, frame, frame]);
  expect(message.length).toBeLessThan(30_200);
  expect(decodeValue(message)).toEqual([frame, frame, frame]);
});

test('a tensor of images travels as the images', () => {
  const picture = { width: 2, height: 1, data: Uint8ClampedArray.of(10, 20, 30, 255, 50, 60, 70, 255) };
  const recipe = { bytes: [2, 1, 0], mean: [10, 0, 0], scale: [2, 4, 5] };
  const tensor = decodeValue(
    encodeValue(lazyTensor('float32', [1, 3, 1, 2], { images: [picture], recipe }, () => expect.unreachable())),
  );
  expect(storageOf(tensor, 'images').images).toEqual([picture]);
  expect({ ...tensor }).toEqual({ type: 'float32', shape: [1, 3, 1, 2], data: Float32Array.of(10, 30, 5, 15, 2, 10) });
});
