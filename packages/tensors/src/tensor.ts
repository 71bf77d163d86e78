import {
  castTensor,
  count,
  defineStep,
  describeTensor,
  failure,
  fraction,
  optional,
  options,
  type Tensor,
  type TensorSpecs,
  withDefault,
} from '@inferloom/core';
import { normalise as normaliseRows, softmax as softmaxRows } from '@inferloom/graph/tensor/reduce';
import { checkLabelCount, labelOf, labelOptions, loadLabels } from './labels';

const sameShapeInFloat = ({ tensor }: TensorSpecs): TensorSpecs => ({
  tensor: { type: 'float32', shape: tensor?.shape },
});

/** Rows run along the last dimension, past any trailing ones of size 1. */
function mapRows(tensor: Tensor, apply: (data: Float32Array, length: number) => Float32Array): Tensor<'float32'> {
  return { type: 'float32', shape: tensor.shape, data: apply(castTensor(tensor, 'float32').data, rowLength(tensor)) };
}

/** Networks that end in a pooling layer give `[1,C,1,1]`. The first of several dimensions is the batch. */
function rowLength({ shape }: Tensor): number {
  return shape.findLast((length, axis) => length !== 1 && (axis > 0 || shape.length === 1)) ?? 1;
}

export const softmax = defineStep({
  name: 'tensor.softmax',
  description:
    'Turns logits into probabilities, along the last dimension that is larger than 1. The first of several is the batch, and a row of one logit is an error.',
  inputs: { tensor: 'tensor' },
  outputs: { tensor: 'tensor' },
  run({ tensor }) {
    if (rowLength(tensor) === 1 && !tensor.shape.includes(0)) {
      throw failure(
        'tensor-mismatch',
        `Each row of ${describeTensor(tensor)} has one logit, whose softmax is always 1.`,
        'A lone logit needs a sigmoid. To compare the rows with each other, first make them one with tensor.reshape.',
      );
    }
    return { tensor: mapRows(tensor, softmaxRows) };
  },
  shapes: sameShapeInFloat,
  rowwise: ({ tensor }) => tensor.shape.length > 1,
});

export const normalise = defineStep({
  name: 'tensor.normalise',
  description: 'Scales each row to unit length. `vector` holds the same numbers as a bare `Float32Array`.',
  inputs: { tensor: 'tensor' },
  outputs: { tensor: 'tensor', vector: 'vector' },
  run(inputs) {
    const tensor = mapRows(inputs.tensor, normaliseRows);
    return { tensor, vector: tensor.data };
  },
  shapes(inputs) {
    const length = inputs.tensor?.shape?.reduce((size: number, side) => size * (side ?? 0), 1) || null;
    return { ...sameShapeInFloat(inputs), vector: { type: 'float32', shape: [length] } };
  },
  rowwise: ({ tensor }) => tensor.shape.length > 1,
});

export const topK = defineStep({
  name: 'tensor.topK',
  description: 'The best classes of one row of scores, best first.',
  options: options({
    k: withDefault('How many to keep.', count, 5),
    minScore: optional('Leaves out classes that score less.', fraction),
    ...labelOptions,
  }),
  models: { model: { infoOnly: true } },
  ports: ({ labels }) => (labels ? {} : { models: { model: { infoOnly: true, labels: true } } }),
  inputs: { tensor: 'tensor' },
  outputs: { labels: [{ label: 'string', score: 'number' }], indices: 'number[]' },
  load: loadLabels,
  run({ tensor }, { options: { k, minScore = -Infinity }, state: labels }) {
    const scores = castTensor(tensor, 'float64').data;
    if (scores.length !== rowLength(tensor)) {
      const reason = `Top-k takes one row of scores, but got ${describeTensor(tensor)}.`;
      throw failure('tensor-mismatch', reason, 'Split the batch with forEach.');
    }
    checkLabelCount(labels, scores.length);
    const scoreOf = (index: number): number => scores[index] as number;
    const indices = [...scores.keys()]
      .filter((index) => scoreOf(index) >= minScore)
      .sort((a, b) => scoreOf(b) - scoreOf(a))
      .slice(0, k);
    return { labels: indices.map((index) => ({ label: labelOf(labels, index), score: scoreOf(index) })), indices };
  },
});
