// The loops of a matrix product.
//
// A thread keeps the sums of `rows` pixels by `quads` quads of outputs in registers. A workgroup's threads lie `across`
// the outputs, and down the pixels. Each step multiplies a quad of each pixel by a 4×4 block of weights for each quad.
//
// A direct kernel reads both from the cache. If there are too few pixels to fill the device, `splits` threads share the
// depth, and add their sums at the end. A staged kernel first copies four steps' worth to workgroup memory, so each
// input is read, or computed if its layer is fused in, only once for the workgroup.

import { THREADS } from './kernel';
import { times } from './writer';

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

/** Keeps the largest number that it has been given. */
export const NARROW = /* wgsl */ `fn $narrow(x: vec4f, peak: ptr<function, vec4f>) -> vec4h {
  *peak = max(*peak, abs(x));
  return vec4h(x);
}`;

/**
 * Marks the first quad of `maps` unless float16 has served. Within these limits, a sum of four products cannot overflow,
 * and the largest input keeps its digits.
 */
const CHECK_RANGE = /* wgsl */ `
  let most = largest(peak);
  if (most > 1000 || largest(weightPeak) > 16 || (most > 0 && most < 0.001)) { maps[0] = vec4f(1); }`;

/** WGSL for what a kernel reads, and for each of its sums. */
export interface Parts {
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

export const eachSum = ({ rows, quads }: Tiling, line: (name: string, row: number, quad: number) => string): string =>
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

export function direct(parts: Parts): string {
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
    ${tiling.isHalf ? CHECK_RANGE : ''}
    ${tiling.splits > 1 ? join : ''}`;
}

/** The quads of workgroup memory that hold a staged kernel's inputs, and its weights. A spare one a step spreads the writes over the banks. */
export const stagedSizes = (tiling: Tiling): [number, number] => [
  (pixelsPerTile(tiling) + 1) * STAGED_STEPS,
  4 * STAGED_STEPS * tiling.across * tiling.quads,
];

export function staged(parts: Parts): string {
  const { tiling, type, corner, input, weights, forTaps } = parts;
  const [pixels, width] = [pixelsPerTile(tiling), tiling.across * tiling.quads];
  const [inputs, blocks] = stagedSizes(tiling);
  const copies = (pixels * STAGED_STEPS) / THREADS;
  const memory = tiling.isHalf ? 'halves' : 'scratch';
  const loaded = (index: number): string => `local / ${STAGED_STEPS} + ${(index * THREADS) / STAGED_STEPS}`;
  const step = multiply(
    parts,
    (row) => `${memory}[step * ${pixels + 1} + line + ${row} * down]`,
    (lane, quad) => `${memory}[${inputs} + (4 * step + ${lane}) * ${width} + column + ${quad} * across]`,
  );
  const copyInput = (index: number): string =>
    `${memory}[own * ${pixels + 1} + ${loaded(index)}] = select(${type}(), ${input(index, 'ownStep')}, first + own < steps);`;
  return /* wgsl */ `
    let own = local % ${STAGED_STEPS};
    ${times(copies, (index) => corner(index, `firstPixel + ${loaded(index)}`))}
    ${forTaps(/* wgsl */ `
      for (var first = 0; first < steps; first += ${STAGED_STEPS}) {
        let ownStep = min(first + own, steps - 1);
        ${times(copies, copyInput)}
        for (var index = local; index < ${blocks}; index += ${THREADS}) {
          let channel = min(4 * first + index / ${width}, 4 * steps - 1);
          ${memory}[${inputs} + index] = ${weights('channel', `firstQuad + index % ${width}`)};
        }
        workgroupBarrier();
        for (var step = 0; step < ${STAGED_STEPS}; step++) { ${step} }
        workgroupBarrier();
      }`)}
    ${tiling.isHalf ? CHECK_RANGE : ''}`;
}
