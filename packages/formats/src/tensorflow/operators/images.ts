import type { Sampling, Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import type { Operands, Operators } from './operands';

function resizing({ input, attributes }: Operands, x: Value, mode: Sampling['mode']): Value {
  const [isAligned, isCentred] = [attributes.flag('align_corners'), attributes.flag('half_pixel_centers')];
  const grid = isAligned ? 'align_corners' : isCentred ? 'half_pixel' : 'asymmetric';
  const rounding = grid === 'asymmetric' ? 'floor' : 'round_prefer_ceil';
  return g.inChannelsFirst(g.ofRank(x, 4), (planes) => g.resize(planes, input(1), { mode, grid, rounding }));
}

export const IMAGES: Operators = {
  ResizeBilinear: (operands) => resizing(operands, g.cast(operands.input(), 'float32'), 'linear'),
  ResizeNearestNeighbor: (operands) => resizing(operands, operands.input(), 'nearest'),
  'NonMaxSuppressionV2 NonMaxSuppressionV3': ({ input, inputs }) => {
    const [boxes, scores] = [g.unsqueeze(g.ofRank(input(), 2), [0]), g.unsqueeze(g.ofRank(input(1), 1), [0, 1])];
    const limits = [g.cast(input(2), 'int64'), input(3), ...inputs.slice(4, 5)].map(g.flat);
    const kept = g.emit('NonMaxSuppression', [boxes, scores, ...limits]);
    return g.cast(g.gather(kept, 2, 1), 'int32');
  },
};
