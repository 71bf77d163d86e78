import type { OnnxProgram } from '@inferloom/core';
import { Draft, intAttribute } from './draft';
import { isStandard } from './graph';
import type { Node } from './onnx_pb';
import { modelOf } from './program';

/** ONNX Runtime blocks the channels of a depthwise layer only in multiples of this. */
const CHANNEL_STEP = 4;

/**
 * Rewrites each PRelu after a convolution as x + (1 − slope) × relu(−x), with both products as depthwise 1×1
 * convolutions. On x86, ONNX Runtime runs a chain of convolutions in a blocked layout, and fuses Relu and Add into them.
 * It has no PRelu in that layout, and its plain one takes as long as all the convolutions of a MobileNet.
 */
export function spellOutPrelu(program: OnnxProgram): OnnxProgram {
  if (!modelOf(program).graph?.node.some(({ opType }) => opType === 'PRelu')) return program;
  const draft = new Draft(program);
  /** The channels of each float32 value that is known to be [N,C,H,W]. */
  const maps = new Map<string | undefined, number | undefined>();
  const scale = (input: string, output: string, factors: Float32Array): Node => {
    const weights = draft.addConstant(`${output}_weights`, 'float32', [factors.length, 1, 1, 1], factors);
    return draft.node('Conv', [input, weights], output, [intAttribute('group', factors.length)]);
  };

  const before = draft.graph.node.length;
  draft.graph.node = draft.graph.node.flatMap((node) => {
    const {
      opType,
      input: [x = '', second = ''],
      output: [y = ''],
    } = node;
    if (!isStandard(node) || !['Conv', 'BatchNormalization', 'PRelu'].includes(opType)) return node;
    const { shape = [], data } = draft.constant(second) ?? {};
    const channels = opType === 'Conv' ? (shape.length === 4 ? shape[0] : undefined) : maps.get(x);
    maps.set(y, channels);
    const isByChannel = data?.length === channels && shape.at(-3) === channels && shape.length <= 4;
    if (opType !== 'PRelu' || !data || !isByChannel || data.length % CHANNEL_STEP !== 0) return node;
    const [negated, below, lift] = ['negated', 'below', 'lift'].map((part) => draft.name(`${y}_${part}`)) as [
      string,
      string,
      string,
    ];
    return [
      scale(
        x,
        negated,
        data.map(() => -1),
      ),
      draft.node('Relu', [negated], below),
      scale(
        below,
        lift,
        data.map((slope) => 1 - slope),
      ),
      draft.node('Add', [lift, x], y),
    ];
  });
  if (draft.graph.node.length === before) return program;
  // The ports hold what the file's own description does not, such as other names.
  const { inputs, outputs, batched } = program;
  return Object.assign(draft.toProgram(), { inputs, outputs, batched });
}
