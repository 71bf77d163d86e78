// Kernels that only move numbers: to a larger map, and zeros to a border.
import type { CopyLayer, FeatureMap } from '../network';
import { type Code, f32, type Int, i32, type Local, type MultiplyAdd, repeat, times, v128, when } from '../wasm/code';
import { assembleKernel, forRows, type Kernel, pixelBytes, rowAddress } from './kernel';

export function writeZeros(at: Local, start: Int, bytes: Int, width: 4 | 16): Code {
  const store = width === 16 ? v128.store(at, 0, v128.all(0)) : f32.store(at, 0, f32.zero);
  return repeat(at, start, i32.add(start, bytes), width, store);
}

export function copyKernel(layer: CopyLayer, multiplyAdd: MultiplyAdd): Kernel {
  const { factor, pads } = layer;
  const [fromBytes, toBytes] = [pixelBytes(layer.input), pixelBytes(layer.output)];
  const code = assembleKernel(multiplyAdd, (context) => {
    const { int, input, output } = context;
    const [x, sourceX, sourceY, from, to, at] = times(6, int) as [Local, Local, Local, Local, Local, Local];
    return forRows(context, (image, y) => [
      // Unsigned, a position before the map's start is far past its end.
      sourceY.set(i32.div(i32.sub(y, pads[0]), factor[0])),
      to.set(rowAddress(output, image, y)),
      writeZeros(at, to, i32.mul(output.width, toBytes), 16),
      repeat(x, 0, output.width, 1, [
        sourceX.set(i32.div(i32.sub(x, pads[1]), factor[1])),
        when(i32.and(i32.below(sourceY, input.height), i32.below(sourceX, input.width)), [
          from.set(i32.add(rowAddress(input, image, sourceY), i32.mul(sourceX, fromBytes))),
          repeat(at, 0, fromBytes, 16, v128.store(i32.add(to, at), 0, v128.load(i32.add(from, at)))),
        ]),
        to.increase(toBytes),
      ]),
    ]);
  });
  return { code, cost: 8 * layer.output.lanes };
}

/** Memory passes from map to map, so a border is cleared whenever its map is written. */
export function borderKernel(map: FeatureMap, multiplyAdd: MultiplyAdd): Kernel {
  const side = map.border * pixelBytes(map);
  const width = map.lanes % 4 === 0 ? 16 : 4;
  const code = assembleKernel(multiplyAdd, (context) => {
    const { int, output } = context;
    const [start, from, at] = [int(), int(), int()];
    const rows = i32.mul(output.row, map.border);
    const clear = (address: Int, bytes: Int): Code => [from.set(address), writeZeros(at, from, bytes, width)];
    return forRows(context, (image, y) => [
      start.set(i32.sub(rowAddress(output, image, y), side)),
      clear(start, side),
      clear(i32.add(start, output.row, -side), side),
      when(i32.equal(y, 0), clear(i32.sub(start, rows), rows)),
      when(i32.equal(i32.add(y, 1), output.height), clear(i32.add(start, output.row), rows)),
    ]);
  });
  return { code, cost: 1 };
}
