// Convolutions and dense layers, as a matrix product of pixels by outputs, with the window's taps as part of its depth.
// tiles.ts has its loops.

import { isPadded } from '../../program/buffers';
import { type MatrixLayer, pixelsIn, quadsIn } from '../layers';
import { epilogue } from './epilogue';
import { type KernelBody, THREADS } from './kernel';
import { direct, eachSum, NARROW, type Parts, pixelsPerTile, staged, stagedSizes, type Tiling } from './tiles';
import { cornerOf } from './windows';
import type { Writer } from './writer';

export const tilesAcross = ({ output, groups }: MatrixLayer, { across, quads }: Tiling): number =>
  Math.ceil(quadsIn(output.channels / groups) / (across * quads));
export const workgroupsFor = (layer: MatrixLayer, tiling: Tiling, pixels: number): number =>
  Math.ceil(pixels / pixelsPerTile(tiling)) * tilesAcross(layer, tiling) * layer.groups;

/** `address` is that of the layer's matrix in its buffer, in bytes. */
export function conv(writer: Writer, layer: MatrixLayer, tiling: Tiling, address: number): KernelBody {
  const { input, output, window, groups, bytes, scale, bias } = layer;
  const { isStaged, isHalf } = tiling;
  const [inputs, type] = [input.channels / groups, isHalf ? 'vec4h' : 'vec4f'];
  const read = writer.readRun(writer.read(input), input, { step: inputs, length: inputs });
  const matrix = writer.ints([address / (bytes ? 4 : 16), quadsIn(output.channels), bytes?.flip ?? 0]);
  const [corner, taps] = [cornerOf(writer, window), writer.ints([...window.size, ...window.dilation])];
  const zeros = bytes && writer.constant(bytes.zeros);
  const hasTaps = window.size.some((length) => length > 1);

  const parts: Parts = {
    tiling,
    type,
    corner: (suffix, pixel) => `let at${suffix} = positionOf(min(${pixel}, pixels - 1), size);
      let corner${suffix} = ${corner(`at${suffix}`)};`,
    input(suffix, step) {
      const source = `corner${suffix} + offset`;
      const value = read(source, 'run', step);
      const inside = isPadded(window.pads) ? `select(vec4f(), ${value}, isInside(${source}, inputSize))` : value;
      return isHalf ? `$narrow(${inside}, &peak)` : inside;
    },
    weights(channel, quad) {
      const own = `run * width + min(${quad}, width - 1)`;
      const index = `${matrix}.x + (4 * tap * steps + ${channel}) * ${matrix}.y + ${own}`;
      const codes = `(vec4u(codes[${index}] ^ u32(${matrix}.z)) >> vec4u(0, 8, 16, 24)) & vec4u(255)`;
      if (zeros) return `(vec4f(${codes}) - ${zeros(own)})`;
      return isHalf ? `$narrow(weights[${index}], &weightPeak)` : `weights[${index}]`;
    },
    forTaps: (body) =>
      hasTaps
        ? `for (var tap = 0; tap < ${taps}.x * ${taps}.y; tap++) {
            let offset = vec3i(0, vec2i(tap / ${taps}.y, tap % ${taps}.y) * ${taps}.zw);
            ${body}
          }`
        : `const tap = 0;\nconst offset = vec3i();\n${body}`,
  };
  if (isHalf) writer.functions.push(NARROW);

  const shape = writer.ints([quadsIn(inputs), quadsIn(output.channels / groups), tilesAcross(layer, tiling), groups]);
  // As parameters, these let layers of all widths share a direct kernel.
  const threads = isStaged ? `vec2i(${tiling.across}, 1)` : writer.ints([tiling.across, tiling.splits]);
  const finish = epilogue(writer, layer, [{ kind: 'affine', scale, shift: bias }]);
  const store = writer.define(
    'sum: vec4f, pixel: i32, run: i32, own: i32',
    '',
    /* wgsl */ `
      let size = ${writer.sizeOf(output)};
      let at = positionOf(pixel, size);
      let quad = run * ${shape}.y + own;
      if (at.x >= size.x || own >= ${shape}.y) { return; }
      ${writer.element(output)('at', 'quad')} = ${finish('sum', 'at', 'quad')};`,
  );
  const body = isStaged ? staged(parts) : direct(parts);
  const [stagedInputs, stagedWeights] = stagedSizes(tiling);
  return {
    workgroups: ({ extentOf }) => workgroupsFor(layer, tiling, pixelsIn(extentOf(output))),
    usesFloat16: isHalf,
    ...(isStaged
      ? { [isHalf ? 'halves' : 'scratch']: stagedInputs + stagedWeights }
      : { scratch: tiling.splits > 1 ? THREADS * tiling.rows * tiling.quads : 0 }),
    main: /* wgsl */ `
      let size = ${writer.sizeOf(output)};
      let inputSize = ${writer.sizeOf(input)};
      let pixels = size.x * size.y * size.z;
      let steps = ${shape}.x;
      let width = ${shape}.y;
      let across = ${threads}.x;
      let splits = ${threads}.y;
      let down = ${THREADS} / (across * splits);
      let column = local % across;
      let split = local / across % splits;
      let line = local / (across * splits);
      let firstQuad = group % ${shape}.z * across * ${tiling.quads};
      let run = group / ${shape}.z % ${shape}.w;
      let firstPixel = group / (${shape}.z * ${shape}.w) * down * ${tiling.rows};
      ${isHalf ? 'var peak = vec4f(); var weightPeak = vec4f();' : ''}
      ${eachSum(tiling, (sum) => `var ${sum} = vec4f();`)}
      ${body}
      ${eachSum(tiling, (sum, row, quad) => `${store(sum, `firstPixel + line + ${row} * down`, 'run', `firstQuad + column + ${quad} * across`)};`)}`,
  };
}
