import { castTensor, defineStep } from '@inferloom/core';
import { sigmoid as logistic } from '@inferloom/graph/tensor/map';

export const sigmoid = defineStep({
  name: 'tensor.sigmoid',
  description: 'Turns each logit into a probability of its own.',
  inputs: { tensor: 'tensor' },
  outputs: { tensor: 'tensor' },
  run({ tensor }) {
    const logits = castTensor(tensor, 'float32');
    return { tensor: { ...logits, data: logits.data.map(logistic) } };
  },
  shapes: ({ tensor }) => ({ tensor: { type: 'float32', shape: tensor?.shape } }),
  rowwise: () => true,
});
