// A variant is a segment's shaders for one choice of tiles.

import type { GpuContext } from '@inferloom/gpu/context';
import type { ExtentOf } from '../../program/sizes';
import { boundedCache } from '../../run/cache';
import type { Segment } from '../../run/steps';
import { shaderOf } from '../kernels/shader';
import type { Tiling } from '../kernels/tiles';
import { type Choices, writeKernel } from '../kernels/write';
import { type GpuLayer, pixelsIn } from '../layers';
import { type Dispatch, inDispatches } from '../plan/dispatches';
import { fuseInto } from '../plan/fusion';
import { type Form, tilingFor } from '../plan/tilings';
import type { Memory } from './memory';
import { Pipelines } from './pipelines';

const VARIANTS_KEPT = 32;

export interface Variant {
  dispatches: Dispatch[];
  isHalf: boolean;
  /** Set once `compiled` has resolved. */
  pipelines?: GPUComputePipeline[];
  hasFailed?: boolean;
  compiled: Promise<void>;
}

/** The nearest power of 4. Tiles are chosen for that, so that sizes which are alike share their shaders. */
export const sizeClass = (count: number): number => 4 ** Math.round(Math.log2(Math.max(1, count)) / 2);

/** Gives the variant of a form for these extents. A new one starts to compile. */
export function variantsOf(
  segment: Segment,
  memory: Memory,
  { device }: GpuContext,
): (form: Form, extentOf: ExtentOf) => Variant {
  const layers = segment.layers as GpuLayer[];
  const { fused, isCostly } = fuseInto(layers, segment.results);
  const cached = boundedCache<Variant>(VARIANTS_KEPT);
  const placeOf = (matrix: number) => memory.places[matrix] as Memory['places'][0];

  function compile(tilings: Map<GpuLayer, Tiling>): Variant {
    const choices: Choices = {
      fused,
      tilingOf: (layer) => tilings.get(layer) as Tiling,
      addressOf: (matrix) => placeOf(matrix).address,
      addConstant: memory.addConstant,
      hasSubgroups: device.features.has('subgroups'),
    };
    const kernels = layers.filter(({ output }) => !fused.has(output)).map((layer) => writeKernel(layer, choices));
    const dispatches = inDispatches(kernels, (matrix) => placeOf(matrix).buffer);
    const compiling = dispatches.map((dispatch) => Pipelines.of(device).compile(shaderOf(dispatch.kernels)));
    const variant: Variant = {
      dispatches,
      isHalf: kernels.some(({ usesFloat16 }) => usesFloat16),
      compiled: Promise.all(compiling).then((pipelines) => {
        variant.pipelines = pipelines;
      }),
    };
    variant.compiled.catch(() => Object.assign(variant, { hasFailed: true }));
    return variant;
  }

  return (form, extentOf) => {
    const tilings = layers.flatMap((layer): [GpuLayer, Tiling][] =>
      layer.kind === 'conv'
        ? [[layer, tilingFor(layer, sizeClass(pixelsIn(extentOf(layer.output))), form, isCostly(layer.input))]]
        : [],
    );
    return cached(String(tilings.map(([, tiling]) => Object.values(tiling))), () => compile(new Map(tilings)));
  };
}
