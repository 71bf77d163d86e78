// The layers that plain convolutional networks do without. A page downloads their kernels only if it needs them.
import type { Linking } from '../artifact';
import type { Linked } from '../call';
import { attendKernel, packHeadKernel } from '../kernels/attention';
import type { Packing } from '../kernels/filters';
import { matrixKernel, matrixOf, packMatrix } from '../kernels/matrix';
import { normaliseKernel } from '../kernels/normalise';
import { rangeKernel, roundKernel } from '../kernels/quantise';
import { resizeKernel } from '../kernels/resize';
import type { AttentionLayer, ConvLayer, NormaliseLayer, QuantiseLayer, ResizeLayer } from '../layers';
import type { Linker } from './link';
import type { Target } from './target';

export type FurtherLayer = AttentionLayer | NormaliseLayer | QuantiseLayer | ResizeLayer;

/** In multiply-adds, for each channel of a pixel. */
const PASS_COST = 12;

export function linkFurther(layer: FurtherLayer, linker: Linker, target: Target): Linking {
  const linking = { cost: PASS_COST * layer.output.lanes, weightBytes: 0 };
  if (layer.kind === 'quantise') {
    const range = linker.link(rangeKernel(layer, target));
    if (layer.output.integers) layer.output.integers.grid = range.data;
    return { ...linking, kernels: [range, linker.link(roundKernel(layer, range.data, target))] };
  }
  const kernels =
    layer.kind === 'attention'
      ? [packHeadKernel(layer, target), attendKernel(layer, target)]
      : [layer.kind === 'resize' ? resizeKernel(layer, target) : normaliseKernel(layer, target)];
  return { ...linking, kernels: kernels.map((kernel) => linker.link(kernel)) };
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
