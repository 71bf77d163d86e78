import type { ShrinkableBuffer } from '@inferloom/graph/model';
import { exportedBy, isLayer } from '../../program/kernels';
import { type Program, scheduleFor } from '../../program/program';
import type { Executable, Linking, Stage } from '../artifact';
import { borderKernel, slideKernel } from '../kernels/border';
import { mixesGroups, skippingZeros } from '../kernels/careful';
import { convKernel, plainMethod, tilePixelsOf } from '../kernels/conv';
import { copyKernel, partsOf } from '../kernels/copy';
import { depthwiseKernel, packDepthwise } from '../kernels/depthwise';
import { packFilters, packingOf, packKernel } from '../kernels/filters';
import { pixelsKernel, planesKernel } from '../kernels/import';
import type { KernelCode } from '../kernels/kernel';
import { poolKernel } from '../kernels/pool';
import { tilesAlongRows } from '../kernels/tiles';
import { filtersKernel, inputKernel, multiplyKernel, outputKernel, winogradBytes } from '../kernels/winograd';
import { type ConvLayer, hasOffsets, type Layer } from '../layers';
import type { Instance } from '../memory';
import { type FurtherLayer, isFurther } from '../traits';
import { chooseForms, withStoredMaps } from './choose';
import { Linker } from './link';
import type { Dot, Target } from './target';

/** The modules that a page downloads only for a program that needs them. */
interface Extras {
  further?: typeof import('./further');
  rare?: typeof import('./rare');
}

/** A matrix with fewer weights is packed in less time than faster code takes to download. */
const LARGE_MATRIX = 100_000;
const hasLargeMatrix = (layer: Layer): boolean =>
  'filters' in layer && layer.filters.axis === 1 && layer.input.channels * layer.output.channels > LARGE_MATRIX;

function isRare(layer: Layer): boolean {
  if (layer.kind === 'conv' && (layer.clips || hasOffsets(layer))) return true;
  const rounding = layer.epilogue.findIndex(({ kind }) => kind === 'round');
  return rounding >= 0 && layer.epilogue.slice(rounding).some(({ kind }) => kind === 'curve' || kind === 'fork');
}

function linkConv(given: ConvLayer, linker: Linker, target: Target, dot: Dot, { further, rare }: Extras): Linking {
  const packing = packingOf(given);
  const pixels = tilePixelsOf(given, packing, target, dot);
  const plain = plainMethod(given, packing, pixels);
  const [layer, method] = rare?.withMethod(given, packing, pixels, plain) ?? [given, plain];
  const { word, span, starts, blockBytes, spareBytes } = packing;
  const pack = linker.linkCached(['pack', word], () => packKernel(word, target));
  const packedBytes = starts.length * blockBytes;
  // Integers go about twice as fast as floats.
  const cost = packedBytes / (word > 1 ? 2 : 4);
  if (!layer.winograd) {
    const codeFor = (count: number, own = target): KernelCode => convKernel(layer, packing, method, count, own, dot);
    const kernel = linker.link(codeFor(pixels));
    if (!further?.linkMatrix(layer, packing, kernel, linker, target))
      linker.onLoad(layer.filters, spareBytes, (loading) => packFilters(layer, packing, pack, loading, kernel.data));
    if (hasOffsets(given))
      linker.onLoad(layer.filters, 0, ({ memory }) => rare?.packOnes(layer, packing, memory, kernel.data));
    const careful = mixesGroups(layer) ? linker.linkVariant(kernel, codeFor(pixels, skippingZeros(target))) : undefined;
    const tilePixels = method.walk === tilesAlongRows ? undefined : pixels;
    // A text may have so few tokens that a half-empty tile counts.
    const isSequence = !layer.output.isFixed && layer.output.shape[3] === 1 && !careful;
    const narrow = isSequence ? linker.linkVariant(kernel, codeFor(pixels - 1)) : undefined;
    const { scratchBytes } = method;
    return { kernels: [kernel], careful, narrow, cost, weightBytes: packedBytes, tilePixels, scratchBytes };
  }

  const form = [layer.winograd, layer.input.lanes, layer.output.lanes, span, layer.window];
  const transform = linker.linkCached(['filters', form], () => filtersKernel(layer, packing, target));
  const input = linker.linkCached(['input', form], () => inputKernel(layer, target));
  const multiply = linker.linkCached(['multiply', form], () => multiplyKernel(layer, target));
  linker.onLoad(layer.filters, spareBytes + packedBytes, (loading) => {
    const packed = loading.spare + spareBytes;
    packFilters(layer, packing, pack, loading, packed);
    loading.call(transform, { at: packed }, { at: multiply.data });
  });
  const kernels = [input, multiply, linker.link(outputKernel(layer, target))];
  return { kernels, cost: cost / layer.winograd, weightBytes: winogradBytes(layer) };
}

function linkLayer(
  layer: Exclude<Layer, FurtherLayer>,
  linker: Linker,
  target: Target,
  dot: Dot,
  extras: Extras,
): Linking {
  const linking = (taps: number, ...kernels: KernelCode[]): Linking => ({
    kernels: kernels.map((kernel) => linker.link(kernel)),
    cost: (2 * taps + 4) * layer.output.lanes,
    weightBytes: 0,
  });
  switch (layer.kind) {
    case 'import':
      return { ...linking(1, planesKernel(layer, target)), pixels: linker.link(pixelsKernel(layer, target)) };
    case 'conv':
      return linkConv(layer, linker, target, dot, extras);
    case 'depthwise': {
      const result = linking((layer.window.size[0] * layer.window.size[1]) / 2, depthwiseKernel(layer, target));
      linker.onLoad(layer.filters, 0, ({ memory }) => packDepthwise(layer, memory, result.kernels[0]?.data as number));
      return result;
    }
    case 'pool': {
      const [height, width] = layer.window?.size ?? layer.input.size;
      const careful = layer.reduce === 'max' ? linker.link(poolKernel(layer, target, true)) : undefined;
      return { ...linking(height * width, poolKernel(layer, target)), careful };
    }
    case 'copy':
      return linking(1, ...partsOf(layer).map((part) => copyKernel(layer, part, target)));
  }
}

/** What planning a run needs of a layer. Its weights may lie in the model's file, which must not be kept. */
const withoutWeights = (layer: Layer): Layer =>
  ({ ...layer, epilogue: [], filters: undefined, scale: undefined, bias: undefined }) as unknown as Layer;

/** Writes the program's code, and packs its weights straight into the module's memory. */
export async function emit(
  program: Program,
  target: Target,
  isShared: boolean,
  file?: ShrinkableBuffer,
): Promise<[Executable, Instance]> {
  const kernels = withStoredMaps(program.kernels);
  const layers = kernels.filter(isLayer);
  const dot = chooseForms(layers, exportedBy(kernels), target.dots);
  const linker = new Linker();
  const [further, rare] = await Promise.all([
    layers.some(isFurther) || layers.some(hasLargeMatrix) ? import('./further') : undefined,
    layers.some(isRare) ? import('./rare') : undefined,
  ]);
  const stages = layers.map((layer): Stage => {
    if (rare) layer.epilogue = rare.tabulated(layer);
    const linking = isFurther(layer)
      ? further?.linkFurther(layer, linker, target)
      : linkLayer(layer, linker, target, dot, { further, rare });
    const { border, lanes, integers } = layer.output;
    const form = ['border', border, lanes, integers?.zero, integers?.grid];
    return {
      ...(linking as Linking),
      layer: withoutWeights(layer),
      border: border > 0 ? linker.linkCached(form, () => borderKernel(layer.output, target)) : undefined,
    };
  });
  const slide = linker.link(slideKernel(target));
  const { instance, code, free } = await linker.finish(isShared, file);
  const bare = kernels.map((kernel) => stages[layers.indexOf(kernel as Layer)]?.layer ?? kernel);
  const schedule = scheduleFor([...program.tensors.values(), ...program.checks], bare);
  return [{ program: { ...program, ...schedule }, stages, slide, code, free, plans: new Map() }, instance];
}
