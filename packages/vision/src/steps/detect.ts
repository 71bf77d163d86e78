import { defineStep, describeTensor, failure, type ModelInfo } from '@inferloom/core';
import { loadLabels } from '@inferloom/tensors/labels';
import { DETECTION } from '../boxes/detections';
import { type DetectOptions, detectOptions } from '../detectors/decoder';
import { detrDecoder, detrPorts } from '../detectors/detr';
import { boxesAndScores } from '../detectors/ports';
import { ssdDecoder, ssdPorts } from '../detectors/ssd';
import { yoloDecoder } from '../detectors/yolo';
import { PLACEMENT } from '../pixels/fit';
import { imageFeeder } from './feed';

function decoderFor(model: ModelInfo, { format }: DetectOptions): typeof yoloDecoder {
  if (format) return format === 'detr' ? detrDecoder : format === 'ssd' ? ssdDecoder : yoloDecoder;
  if (model.postprocessing?.yolo) return yoloDecoder;
  if (detrPorts(model)) return detrDecoder;
  if (ssdPorts(model)) return ssdDecoder;
  if (!boxesAndScores(model)) return model.outputs.length === 1 ? yoloDecoder : () => undefined;
  throw failure('invalid-config', 'No metadata says how the boxes are laid out.', 'Set "format" to ssd or detr.');
}

export const detect = defineStep({
  name: 'boxes.detect',
  description:
    "Runs DETR, SSD or YOLO on the tensor that `image.toTensor` made, and gives detections in the original picture's pixels, best first. The family is told from the model.",
  options: detectOptions,
  models: { model: { boxes: true } },
  ports: ({ labels }) => (labels ? {} : { models: { model: { boxes: true, labels: true } } }),
  images: { gpu: true },
  inputs: { tensor: 'tensor', placement: PLACEMENT },
  outputs: { detections: [DETECTION] },
  load(context) {
    const {
      options,
      models: { model },
    } = context;
    const decoder = decoderFor(model, options)(model, options, loadLabels(context));
    if (decoder) return { decoder, feed: imageFeeder(model) };
    const outputs = model.outputs.map((port) => `"${port.name}" ${describeTensor(port)}`).join(', ');
    const reason = `The model "${model.name}" is not ${options.format ?? 'DETR, SSD or YOLO'}: its outputs are ${outputs}.`;
    throw failure('unsupported-model', reason, 'Use one that is, or run it with model.run and decode its outputs.');
  },
  async run({ tensor, placement }, { models: { model }, state: { decoder, feed } }) {
    return { detections: decoder.decode(await model.run(feed(tensor), decoder.outputs), placement) };
  },
});
