// TensorFlow spells a dilated convolution as a plain one between SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND, and its
// converter does not always undo that. Each of the two would copy the whole map.

import { decodeElements } from '@inferloom/graph/tensor/bytes';
import type { Operation, Tensor } from './document';

const INT32 = 2;
const VALID = 1;
/** The fields of each kind of convolution's strides and dilations. */
const STEPS = new Map([
  ['CONV_2D', [1, 2, 4, 5]],
  ['DEPTHWISE_CONV_2D', [1, 2, 5, 6]],
]);

function integersIn(tensor: Tensor | undefined, length: number): number[] | undefined {
  const fits = tensor?.typeCode === INT32 && tensor.bytes.length === 4 * length;
  return fits ? [...(decodeElements('int32', tensor.bytes) as Int32Array)] : undefined;
}

const isPlain = ({ op, options }: Operation): boolean =>
  options?.number(0, 'int8') === VALID && !!STEPS.get(op)?.every((field) => options.number(field, 'int32', 1) === 1);

function joined(first: Operation, conv: Operation, last: Operation): Operation | undefined {
  if (first.op !== 'SPACE_TO_BATCH_ND' || last.op !== 'BATCH_TO_SPACE_ND' || !isPlain(conv)) return undefined;
  const [dilations, blocks] = [first, last].map(({ inputs }) => integersIn(inputs[1], 2));
  const [pads, crops] = [first, last].map(({ inputs }) => integersIn(inputs[2], 4));
  if (!dilations || String(dilations) !== String(blocks) || !pads || !crops) return undefined;
  const [top = 0, bottom = 0, left = 0, right = 0] = pads.map((pad, side) => pad - (crops[side] as number));
  if (Math.min(top, bottom, left, right) < 0) return undefined;
  const window = { dilations, before: [top, left], after: [bottom, right] };
  return { ...conv, inputs: conv.inputs.with(0, first.inputs[0]), outputs: last.outputs, window };
}

/** The last of each such three becomes a dilated convolution. The other two stay, in case anything else reads them. */
export function withDilations(operations: Operation[], fed: Set<Tensor>): Operation[] {
  const producers = new Map(operations.map((each) => [each.outputs[0], each]));
  for (const tensor of fed) producers.delete(tensor);
  return operations.map((last) => {
    const conv = producers.get(last.inputs[0]);
    const first = conv && producers.get(conv.inputs[0]);
    return (first && joined(first, conv, last)) ?? last;
  });
}
