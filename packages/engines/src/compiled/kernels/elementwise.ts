// Arithmetic that could not be folded into a convolution, a vector at a time.
import { type ElementwiseLayer, isOnePixel } from '../network';
import { i32, type MultiplyAdd, repeat, v128 } from '../wasm/code';
import { activate, slopesOf } from './activation';
import { assembleKernel, channelRows, forRows, type Kernel, pixelBytes, rowAddress } from './kernel';

export function elementwiseKernel(layer: ElementwiseLayer, multiplyAdd: MultiplyAdd): Kernel {
  const { scale, bias, combine, activation } = layer;
  const bytes = pixelBytes(layer.output);
  const isSpread = layer.other && isOnePixel(layer.other);
  const code = assembleKernel(multiplyAdd, (context) => {
    const { int, vector, input, other, output, data } = context;
    const [from, second, to, x, channel, value] = [int(), int(), int(), int(), int(), vector()];
    const constant = (row: number) => v128.load(i32.add(data, channel), row * bytes);
    return forRows(context, (image, y) => [
      from.set(rowAddress(input, image, y)),
      second.set(rowAddress(other, image, isSpread ? 0 : y)),
      to.set(rowAddress(output, image, y)),
      repeat(x, 0, output.width, 1, [
        repeat(channel, 0, bytes, 16, [
          value.set(multiplyAdd(v128.load(i32.add(from, channel)), constant(0), constant(1))),
          combine ? value.set(v128[combine](value, v128.load(i32.add(second, channel)))) : [],
          v128.store(i32.add(to, channel), 0, activate(context, activation, value, constant(2))),
        ]),
        from.increase(bytes),
        second.increase(isSpread ? 0 : bytes),
        to.increase(bytes),
      ]),
    ]);
  });
  return {
    code,
    data: channelRows(layer.output.lanes, [scale, bias, slopesOf(activation)]),
    cost: 8 * layer.output.lanes,
  };
}
