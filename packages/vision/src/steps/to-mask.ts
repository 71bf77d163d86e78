import { castTensor, choice, defineStep, describeTensor, failure, optional, options } from '@inferloom/core';
import { loadLabels } from '@inferloom/tensors/labels';
import { planesOf } from '@inferloom/tensors/planes';
import { activationOf } from '@inferloom/tensors/probabilities';
import * as z from 'zod/mini';
import { enlargeMask } from '../masks/enlarge';
import { subjectClasses, subjectLevels } from '../masks/subject';
import { PLACEMENT } from '../pixels/fit';
import { readImagePort } from '../pixels/to-tensor';

export const toMask = defineStep({
  name: 'image.toMask',
  description:
    "Reads a segmenter's scores as a mask: a uint8 tensor `[height, width]` of the original picture's size, with 255 on the subject and 0 off it.",
  options: options({
    model: optional('The segmenter, which tells the labels, the layout and the activation.', z.string()),
    labels: optional('Class names, by index.', z.array(z.string())),
    classes: optional(
      'The labels or indices of the classes that make up the subject. By default, all but the background.',
      z.array(z.union([z.string(), z.int().check(z.gte(0))])).check(z.minLength(1)),
    ),
    activation: optional(
      'Applied to scores that are logits. By default, what `model` lacks, or else `none`.',
      choice('none', 'softmax', 'sigmoid'),
    ),
    layout: optional("By default, told from the shape or from the model's input.", choice('nchw', 'nhwc')),
  }),
  models: { model: { infoOnly: true, activation: true, labels: true } },
  inputs: { tensor: 'tensor', placement: PLACEMENT },
  outputs: { mask: 'tensor' },
  load(context) {
    const { options: given, models } = context;
    const [port] = models.model?.inputs.flatMap((input) => readImagePort(input) ?? []) ?? [];
    const activation = models.model ? activationOf(models.model, given.activation) : (given.activation ?? 'none');
    return { activation, inputLayout: port?.layout, labels: loadLabels(context) };
  },
  run({ tensor, placement }, { options: { classes, layout }, state: { activation, inputLayout, labels } }) {
    if (!tensor.type.startsWith('float')) {
      const reason = `The scores are ${describeTensor(tensor)}, and not floats.`;
      throw failure('tensor-mismatch', reason, "Use the output that has each class's score, before any argmax.");
    }
    const isChannels = (length: number): boolean => length === 1 || length === labels?.length;
    const [first = 1, , last = 1] = tensor.shape.slice(-3);
    const planes = planesOf(
      tensor,
      layout ?? (isChannels(first) === isChannels(last) ? inputLayout : undefined),
      isChannels,
    );
    const { data } = castTensor(tensor, 'float32');
    const levels = subjectLevels(data, planes, subjectClasses(classes, labels, planes.channels), activation);
    return { mask: enlargeMask(levels, planes.width, planes.height, placement) };
  },
  shapes: () => ({ mask: { type: 'uint8', shape: [null, null] } }),
});
