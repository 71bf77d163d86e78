// The layers that plain convolutional networks do without. A page downloads their kernels only if it needs them.
import { readsOf } from '../../program/kernels';
import type { Linking } from '../artifact';
import type { Linked } from '../call';
import { attendKernel } from '../kernels/attention';
import type { Packing } from '../kernels/filters';
import { channelsAsOutputs, tokensAsOutputs } from '../kernels/heads';
import type { KernelCode } from '../kernels/kernel';
import { productKernel } from '../kernels/matmul';
import { matrixKernel, matrixOf, packMatrix } from '../kernels/matrix';
import { normaliseKernel } from '../kernels/normalise';
import { rangeKernel, roundKernel } from '../kernels/quantise';
import { resizeKernel } from '../kernels/resize';
import { sequenceKernel } from '../kernels/sequence';
import type { ConvLayer, QuantiseLayer, StoredMap } from '../layers';
import type { FurtherLayer } from '../traits';
import type { Linker } from './link';
import type { Target } from './target';

/** In multiply-adds, for each channel of a pixel. */
const PASS_COST = 12;

function kernelsOf(layer: Exclude<FurtherLayer, QuantiseLayer>, target: Target): KernelCode[] {
  const [first, second] = (layer.rest ?? []) as [StoredMap, StoredMap];
  switch (layer.kind) {
    case 'attention':
      return [
        tokensAsOutputs(first, layer.heads[1].depth, target),
        channelsAsOutputs(second, layer.heads[2].depth, target),
        attendKernel(layer, target),
      ];
    case 'product': {
      const pack = layer.isTransposed ? tokensAsOutputs : channelsAsOutputs;
      return [pack(first, layer.heads[1].depth, target), productKernel(layer, target)];
    }
    case 'normalise':
      return [normaliseKernel(layer, target)];
    case 'resize':
      return [resizeKernel(layer, target)];
    case 'sequence':
      return readsOf(layer).map((part) => sequenceKernel(layer, part, target));
  }
}

export function linkFurther(layer: FurtherLayer, linker: Linker, target: Target): Linking {
  const linking = { cost: PASS_COST * layer.output.lanes, weightBytes: 0 };
  if (layer.kind === 'quantise') {
    const range = linker.link(rangeKernel(layer, target));
    if (layer.output.integers) layer.output.integers.grid = range.data;
    return { ...linking, kernels: [range, linker.link(roundKernel(layer, range.data, target))] };
  }
  return { ...linking, kernels: kernelsOf(layer, target).map((kernel) => linker.link(kernel)) };
}

/** Arranges for a dense layer's weights to be packed row by row. False if they do not lie that way. */
export function linkMatrix(
  layer: ConvLayer,
  packing: Packing,
  { data }: Linked,
  linker: Linker,
  target: Target,
): boolean {
  const matrix = matrixOf(layer, packing);
  if (!matrix) return false;
  const pack = linker.linkCached(['matrix', matrix.type, packing.word], () =>
    matrixKernel(matrix.type, packing.word, target),
  );
  linker.onLoad(layer.filters, matrix.spareBytes, (loading) => packMatrix(layer, packing, matrix, pack, loading, data));
  return true;
}
