import { floatsOf } from '../constants';
import type { Graph } from '../graph';
import { foldBlockWeights } from './block-weights';
import { replaceNodes } from './replace-nodes';

/** ONNX Runtime blocks the channels of a depthwise layer only in multiples of this. */
const CHANNEL_STEP = 4;

/**
 * Rewrites each PRelu after a convolution as x + (1 − slope) × relu(−x), with both products as depthwise 1×1
 * convolutions. On x86, ONNX Runtime runs a chain of convolutions in a blocked layout, and fuses Relu and Add into them.
 * It has no PRelu in that layout, and its plain one takes as long as all the convolutions of a MobileNet.
 */
export function expandPrelu(graph: Graph): Graph {
  if (!graph.nodes.some(({ op }) => op === 'PRelu')) return graph;
  const { constants } = foldBlockWeights(graph);
  /** The channels of each float32 value that is known to be [N,C,H,W]. */
  const maps = new Map<string, number | undefined>();
  return replaceNodes(graph, (node, builder) => {
    const {
      op,
      inputs: [x = '', second = ''],
      outputs: [y = ''],
    } = node;
    if (!['Conv', 'BatchNormalization', 'PRelu'].includes(op)) return node;
    const weights = constants.get(second);
    const shape = weights?.type === 'float32' ? weights.shape : [];
    const channels = op === 'Conv' ? (shape.length === 4 ? shape[0] : undefined) : maps.get(x);
    maps.set(y, channels);
    const slopes = op === 'PRelu' ? floatsOf(weights) : undefined;
    const isByChannel = slopes?.length === channels && shape.at(-3) === channels && shape.length <= 4;
    if (!slopes || !isByChannel || slopes.length % CHANNEL_STEP !== 0) return node;

    const scale = (input: string, factorOf: (slope: number) => number): string =>
      builder.op('Conv', [input, builder.constant(slopes.map(factorOf), [slopes.length, 1, 1, 1])], {
        group: channels as number,
      });
    const below = builder.op('Relu', [scale(x, () => -1)]);
    builder.op('Add', [scale(below, (slope) => 1 - slope), x], {}, y);
    return undefined;
  });
}
