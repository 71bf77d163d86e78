// Convolutions and dense layers, as a matrix product of pixels by outputs, with the window's taps as part of its depth.
//
// A thread keeps the sums of `rows` pixels by `quads` quads of outputs in registers. A workgroup's threads lie `across`
// the outputs, and down the pixels. Each step multiplies a quad of each pixel by a 4×4 block of weights for each quad.
//
// A direct kernel reads both from the cache. If there are too few pixels to fill the device, `splits` threads share the
// depth, and add their sums at the end. A staged kernel first copies four steps' worth to workgroup memory, so each
// input is read, or computed if its layer is fused in, only once for the workgroup.

import { isPadded } from '../../program/buffers';
import { type MatrixLayer, pixelsIn, quadsIn } from '../layers';
import { epilogue } from './epilogue';
import { type KernelBody, THREADS } from './kernel';
import { cornerOf } from './windows';
import { times, type Writer } from './writer';

export interface Tiling {
  rows: number;
  quads: number;
  across: number;
  splits: number;
  isStaged: boolean;
  /** Multiplies in float16. The sums stay in float32. */
  isHalf: boolean;
}

/** The steps that a staged kernel copies at a time. */
export const STAGED_STEPS = 4;

export const pixelsPerTile = ({ rows, across, splits }: Tiling): number => (THREADS / across / splits) * rows;
export const tilesAcross = ({ output, groups }: MatrixLayer, { across, quads }: Tiling): number =>
  Math.ceil(quadsIn(output.channels / groups) / (across * quads));
export const workgroupsFor = (layer: MatrixLayer, tiling: Tiling, pixels: number): number =>
  Math.ceil(pixels / pixelsPerTile(tiling)) * tilesAcross(layer, tiling) * layer.groups;

/** WGSL for what a kernel reads, and for each of its sums. */
interface Parts {
  tiling: Tiling;
  /** `vec4f` or `vec4h`. */
  type: string;
  /** Declares the window's corner for a pixel, under a suffix. */
  corner(suffix: number, pixel: string): string;
  /** That pixel's quad of this `tap`, at a step. */
  input(suffix: number, step: string): string;
  /** An input channel's weights in this `tap`, for a quad of the group's outputs. */
  weights(channel: string, quad: string): string;
  /** Runs the body for each `tap`. */
  forTaps(body: string): string;
}

const eachSum = ({ rows, quads }: Tiling, line: (name: string, row: number, quad: number) => string): string =>
  times(rows, (row) => times(quads, (quad) => line(`sum${row}_${quad}`, row, quad)));

function multiply({ tiling }: Parts, input: (row: number) => string, weights: (lane: number, quad: number) => string) {
  const products = (sum: string, row: number, quad: number): string => {
    const terms = times(4, (lane) => `w${quad}_${lane} * a${row}[${lane}]`, ' + ');
    // In this order, each product and its addition are one instruction.
    return tiling.isHalf ? `${sum} += vec4f(${terms});` : `${sum} = ${sum} + ${terms};`;
  };
  return [
    times(tiling.quads, (quad) => times(4, (lane) => `let w${quad}_${lane} = ${weights(lane, quad)};`)),
    times(tiling.rows, (row) => `let a${row} = ${input(row)};`),
    eachSum(tiling, products),
  ].join('\n');
}

function direct(parts: Parts): string {
  const { tiling, corner, input, weights, forTaps } = parts;
  const step = multiply(
    parts,
    (row) => input(row, 'step'),
    (lane, quad) => weights(`4 * step + ${lane}`, `firstQuad + column + ${quad} * across`),
  );
  const slot = (row: number, quad: number): string => `scratch[${(row * tiling.quads + quad) * THREADS} + thread]`;
  const join = /* wgsl */ `
    var thread = local;
    ${eachSum(tiling, (sum, row, quad) => `${slot(row, quad)} = ${sum};`)}
    workgroupBarrier();
    if (split > 0) { return; }
    for (thread += across; thread < local + across * splits; thread += across) {
      ${eachSum(tiling, (sum, row, quad) => `${sum} += ${slot(row, quad)};`)}
    }`;
  return /* wgsl */ `
    ${times(tiling.rows, (row) => corner(row, `firstPixel + line + ${row} * down`))}
    ${forTaps(`for (var step = split; step < steps; step += splits) { ${step} }`)}
    ${tiling.splits > 1 ? join : ''}`;
}

/** The quads of workgroup memory that hold a staged kernel's inputs, and its weights. */
const stagedSizes = (tiling: Tiling): [number, number] => [
  pixelsPerTile(tiling) * STAGED_STEPS,
  4 * STAGED_STEPS * tiling.across * tiling.quads,
];

function staged(parts: Parts): string {
  const { tiling, type, corner, input, weights, forTaps } = parts;
  const [pixels, width] = [pixelsPerTile(tiling), tiling.across * tiling.quads];
  const [inputs, blocks] = stagedSizes(tiling);
  const memory = tiling.isHalf ? 'halves' : 'scratch';
  const loaded = (index: number): string => `local / ${STAGED_STEPS} + ${(index * THREADS) / STAGED_STEPS}`;
  const step = multiply(
    parts,
    (row) => `${memory}[step * ${pixels} + line + ${row} * down]`,
    (lane, quad) => `${memory}[${inputs} + (4 * step + ${lane}) * ${width} + column + ${quad} * across]`,
  );
  const copyInput = (index: number): string =>
    `${memory}[own * ${pixels} + ${loaded(index)}] = select(${type}(), ${input(index, 'ownStep')}, ownStep < steps);`;
  return /* wgsl */ `
    let own = local % ${STAGED_STEPS};
    ${times(inputs / THREADS, (index) => corner(index, `firstPixel + ${loaded(index)}`))}
    ${forTaps(/* wgsl */ `
      for (var first = 0; first < steps; first += ${STAGED_STEPS}) {
        let ownStep = first + own;
        ${times(inputs / THREADS, copyInput)}
        for (var index = local; index < ${blocks}; index += ${THREADS}) {
          let channel = min(4 * first + index / ${width}, 4 * steps - 1);
          ${memory}[${inputs} + index] = ${weights('channel', `firstQuad + index % ${width}`)};
        }
        workgroupBarrier();
        for (var step = 0; step < ${STAGED_STEPS}; step++) { ${step} }
        workgroupBarrier();
      }`)}`;
}

/** A float16 kernel marks the first quad of `maps` if it meets a number this large, which may have overflowed. */
const HALF_LIMIT = 30_000;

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
      const own = `run * width + ${quad}`;
      const index = `${matrix}.x + (4 * tap * steps + ${channel}) * ${matrix}.y + ${own}`;
      const codes = `(vec4u(codes[${index}] ^ u32(${matrix}.z)) >> vec4u(0, 8, 16, 24)) & vec4u(255)`;
      return zeros ? `(vec4f(${codes}) - ${zeros(own)})` : `${type}(weights[${index}])`;
    },
    forTaps: (body) =>
      hasTaps
        ? `for (var tap = 0; tap < ${taps}.x * ${taps}.y; tap++) {
            let offset = vec3i(0, vec2i(tap / ${taps}.y, tap % ${taps}.y) * ${taps}.zw);
            ${body}
          }`
        : `const tap = 0;\nconst offset = vec3i();\n${body}`,
  };
  if (isHalf)
    writer.functions.push(`fn $narrow(x: vec4f, peak: ptr<function, vec4f>) -> vec4h {
      *peak = max(*peak, abs(x));
      return vec4h(x);
    }`);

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
      ${isHalf ? `if (!all(abs(sum) < vec4f(${HALF_LIMIT}))) { maps[0] = vec4f(1); }` : ''}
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
      var peak = vec4f();
      ${eachSum(tiling, (sum) => `var ${sum} = vec4f();`)}
      ${body}
      ${isHalf ? `if (!all(peak < vec4f(${HALF_LIMIT}))) { maps[0] = vec4f(1); }` : ''}
      ${eachSum(tiling, (sum, row, quad) => `${store(sum, `firstPixel + line + ${row} * down`, 'run', `firstQuad + column + ${quad} * across`)};`)}`,
  };
}
