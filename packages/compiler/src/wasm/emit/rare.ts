// The forms that only dilated and quantised networks have. A page downloads them apart from further.ts, which text needs.
import { clippedMethod } from '../kernels/clipped';
import type { Method } from '../kernels/conv';
import type { Packing } from '../kernels/filters';
import { centred, withOffsets } from '../kernels/offsets';
import { type ConvLayer, hasOffsets } from '../layers';

export { packOnes } from '../kernels/offsets';
export { tabulated } from '../kernels/table';

/** The layer as its weights are packed, and the method for it. `plain` is the method that most layers have. */
export function withMethod(given: ConvLayer, packing: Packing, count: number, plain: Method): [ConvLayer, Method] {
  const layer = hasOffsets(given) ? centred(given) : given;
  const method = layer.clips ? clippedMethod(layer, packing, count) : plain;
  return [layer, layer === given ? method : withOffsets(method, given, packing)];
}
