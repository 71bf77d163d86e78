import type { ConvLayer, FeatureMap, Layer } from '../../program/program';
import { fuse } from '../../schedule/fuse';
import type { Functions } from '../assembler/module';
import { borderKernel, slideKernel } from '../kernels/border';
import { mixesGroups, skippingZeros, withSignedZeros } from '../kernels/careful';
import { convKernel, goesAlongRows, tilePixelsOf } from '../kernels/conv';
import { copyKernel, partsOf } from '../kernels/copy';
import { depthwiseKernel, packDepthwise } from '../kernels/depthwise';
import { packFilters, packingOf, packKernel } from '../kernels/filters';
import { pixelsKernel, planesKernel } from '../kernels/import';
import type { Kernel } from '../kernels/kernel';
import { poolKernel } from '../kernels/pool';
import { filtersKernel, gatherKernel, multiplyKernel, spreadKernel, winogradBytes } from '../kernels/winograd';
import { chooseForms } from './choose';
import { type Linked, Linker } from './link';
import type { Dot, Target } from './target';

/** A layer and its code. */
export interface Stage {
  layer: Layer;
  /** One, but for a copy's parts and Winograd's three steps. */
  kernels: Linked[];
  /** Takes the import's place when the input is given as pictures. */
  pixels?: Linked;
  /** Takes the kernel's place in a careful plan. */
  careful?: Linked;
  border?: Linked;
  /** Roughly the multiply-adds that one output pixel costs. */
  cost: number;
  weightBytes: number;
  /** Set when a call's share counts pixels, not rows. */
  tilePixels?: number;
}

/** The weights are in `memory` and nowhere else, so the model's file can be let go. */
export interface Compiled {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  functions: Functions;
  /** Where the weights end and feature maps may go. */
  free: number;
  stages: Stage[];
  slide: Linked;
}

type Linking = Omit<Stage, 'layer'>;
const NO_FILTERS = { read() {} };

function linkConv(layer: ConvLayer, linker: Linker, target: Target, dot: Dot): Linking {
  const packing = packingOf(layer);
  const { word, span, starts, blockBytes, spareBytes } = packing;
  const pack = linker.linkAs(['pack', word], () => packKernel(word, target));
  const packedBytes = starts.length * blockBytes;
  // Integers go about twice as fast as floats.
  const cost = packedBytes / (word > 1 ? 2 : 4);
  if (!layer.winograd) {
    const isMixed = mixesGroups(layer);
    const kernel = linker.link(convKernel(layer, packing, target, dot));
    linker.onLoad(spareBytes, (loading) =>
      packFilters(isMixed ? withSignedZeros(layer) : layer, packing, pack, loading, kernel.data),
    );
    const careful = isMixed
      ? linker.linkBeside(kernel, convKernel(layer, packing, skippingZeros(target), dot))
      : undefined;
    const pixels = tilePixelsOf(layer, dot);
    const tilePixels = goesAlongRows(layer, packing, pixels) ? undefined : pixels;
    return { kernels: [kernel], careful, cost, weightBytes: packedBytes, tilePixels };
  }

  const form = [layer.winograd, layer.input.lanes, layer.output.lanes, span, layer.window.pads];
  const transform = linker.linkAs(['filters', form], () => filtersKernel(layer, packing, target));
  const spread = linker.linkAs(['spread', form], () => spreadKernel(layer, target));
  const multiply = linker.linkAs(['multiply', form], () => multiplyKernel(layer, target));
  linker.onLoad(spareBytes + packedBytes, (loading) => {
    const packed = loading.spare + spareBytes;
    packFilters(layer, packing, pack, loading, packed);
    loading.call(transform, { at: packed }, { at: multiply.data });
  });
  const kernels = [spread, multiply, linker.link(gatherKernel(layer, target))];
  return { kernels, cost: cost / layer.winograd, weightBytes: winogradBytes(layer) };
}

function linkLayer(layer: Layer, linker: Linker, target: Target, dot: Dot): Linking {
  const linking = (taps: number, ...kernels: Kernel[]): Linking => ({
    kernels: kernels.map((kernel) => linker.link(kernel)),
    cost: (2 * taps + 4) * layer.output.lanes,
    weightBytes: 0,
  });
  switch (layer.kind) {
    case 'import':
      return { ...linking(1, planesKernel(layer, target)), pixels: linker.link(pixelsKernel(layer, target)) };
    case 'conv':
      return linkConv(layer, linker, target, dot);
    case 'depthwise': {
      const result = linking((layer.window.size[0] * layer.window.size[1]) / 2, depthwiseKernel(layer, target));
      linker.onLoad(0, ({ memory }) => packDepthwise(layer, memory, result.kernels[0]?.data as number));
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

/** Compiles the layers that these results need. */
export async function compile(all: Layer[], results: FeatureMap[], target: Target, shared: boolean): Promise<Compiled> {
  const layers = fuse(all, results);
  const dot = chooseForms(layers, results, target.dots);
  const linker = new Linker();
  const stages = layers.map((layer) => {
    const { border, lanes, integers } = layer.output;
    const form = ['border', border, lanes, integers?.zero];
    return {
      ...linkLayer(layer, linker, target, dot),
      layer: 'filters' in layer ? { ...layer, filters: NO_FILTERS } : layer,
      border: border > 0 ? linker.linkAs(form, () => borderKernel(layer.output, target)) : undefined,
    };
  });
  const slide = linker.link(slideKernel(target));
  return { ...(await linker.finish(shared)), stages, slide };
}
