// Copies one part of a sequence. The call's output is that part's place, with the size of its input and a row a token.
import { i32, repeat, several } from '../assembler/code';
import type { Target } from '../emit/target';
import { elementBytes, type SequenceLayer, type StoredMap } from '../layers';
import { epilogue } from './epilogue';
import { assembleKernel, channelAddress, forRows, type KernelCode, rowAddress } from './kernel';
import { load } from './storage';

export function sequenceKernel(layer: SequenceLayer, part: StoredMap, target: Target): KernelCode {
  const { channels } = layer.output;
  const count = part.channels / channels;
  return assembleKernel(target, (context) => {
    const { int, vector, input, output } = context;
    const finish = epilogue(context, layer);
    const [x, token, channel, from, to] = several(5, int);
    const value = vector();
    return forRows(context, (image, y) => [
      from.set(rowAddress(input, image, y)),
      to.set(rowAddress(output, image, i32.mul(i32.mul(y, input.width), count))),
      repeat(x, 0, input.width, 1, [
        repeat(token, 0, count, 1, [
          repeat(channel, 0, channels, 4, [
            value.set(load(context, part, channelAddress(part, from, channel), 0)),
            finish(value, { to, other: 0, channel }),
          ]),
          [from.increase(channels * elementBytes(part)), to.increase(output.row)],
        ]),
        from.increase((part.lanes - part.channels) * elementBytes(part)),
      ]),
    ]);
  });
}
