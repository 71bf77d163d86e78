import { expect, test } from 'vitest';
import { safetensors } from '../../../../test/oracles/vision/tiny-resnet';
import { modelFiles } from '../../../../test/oracles/vision/tools';
import { floatsIn, readSafetensors } from './read';

const read = (header, hex) => readSafetensors(modelFiles(safetensors(header, Buffer.from(hex, 'hex'))));
const entry = (dtype, length, from, to) => ({ dtype, shape: [length], data_offsets: [from, to] });

// Little-endian bit patterns, from IEEE 754.
test.for([
  ['F32', '0000803f000020c0', [1, -2.5]],
  ['F16', '003c00c1ff7b0100007c', [1, -2.5, 65504, 2 ** -24, Infinity]],
  ['BF16', '803f20c04940', [1, -2.5, 3.140625]],
])('%s is decoded, from any offset', ([dtype, hex, values]) => {
  const header = {
    __metadata__: { format: 'pt' },
    w: entry(dtype, values.length, 1, 1 + hex.length / 2),
    pad: entry('U8', 1, 0, 1),
  };
  const weight = read(header, `00${hex}`).get('w')();
  expect([weight.shape, floatsIn(weight)]).toEqual([[values.length], Float32Array.from(values)]);
});

test.for([
  [{ w: entry('I32', 1, 0, 4) }, '"w" is I32'],
  [{ w: entry('F32', 2 ** 40, 0, 4) }, 'wrong size for "w"'],
  [{ w: entry('F32', 2, 0, 8) }, 'is cut off'],
  [{ w: entry('F32', 1, 0, 4), v: entry('F32', 1, 0, 4) }, 'overlap'],
  [{ w: entry('F32', -1, 0, 4) }, 'at "w.shape.0"'],
  [{ w: null }, 'at "w"'],
])('%j is refused', ([header, message]) => {
  expect(() => read(header, '00000000').get('w')()).toThrow(message);
});
