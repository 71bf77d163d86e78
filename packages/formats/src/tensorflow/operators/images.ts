import { cast } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { inChannelsFirst } from '@inferloom/graph/build/layout';
import { gather } from '@inferloom/graph/build/move';
import { flat, unsqueeze } from '@inferloom/graph/build/reshape';
import type { Sampling } from '@inferloom/graph/build/resize';
import { resize } from '@inferloom/graph/build/resize';
import type { Value } from '@inferloom/graph/build/value';
import { emit } from '@inferloom/graph/build/value';
import { named, type Operands, type Operators } from './operands';

function resizing({ input, attributes }: Operands, x: Value, mode: Sampling['mode']): Value {
  const [isAligned, isCentred] = [attributes.flag('align_corners'), attributes.flag('half_pixel_centers')];
  const grid = isAligned ? 'align_corners' : isCentred ? 'half_pixel' : 'asymmetric';
  const rounding = grid === 'asymmetric' ? 'floor' : 'round_prefer_ceil';
  return inChannelsFirst(ofRank(x, 4), (planes) => resize(planes, input(1), { mode, grid, rounding }));
}

export const IMAGES: Operators = {
  ResizeBilinear: (operands) => resizing(operands, cast(operands.input(), 'float32'), 'linear'),
  ResizeNearestNeighbor: (operands) => resizing(operands, operands.input(), 'nearest'),
  ...named('NonMaxSuppressionV2 NonMaxSuppressionV3', ({ input, inputs }) => {
    const [boxes, scores] = [unsqueeze(ofRank(input(), 2), [0]), unsqueeze(ofRank(input(1), 1), [0, 1])];
    const limits = [cast(input(2), 'int64'), input(3), ...inputs.slice(4, 5)].map(flat);
    const kept = emit('NonMaxSuppression', [boxes, scores, ...limits]);
    return cast(gather(kept, 2, 1), 'int32');
  }),
};
