import { failure, type ModelInfo, type Port, type Tensor } from '@inferloom/core';
import type { Labels } from '@inferloom/tensors/labels';
import { numbersOf } from '../boxes/detections';
import { readSsd, type SsdSettings } from '../boxes/ssd';
import { type Decoder, type DetectOptions, USUAL } from './decoder';
import { boxesAndScores, outputNamed } from './ports';

interface Ports {
  boxes: Port;
  scores?: Port;
  classes?: Port;
}

/** As TensorFlow's Object Detection API, torchvision, the ONNX model zoo and OpenVINO give them. */
export function ssdPorts(model: ModelInfo): Ports | undefined {
  const [boxes, scores] = [outputNamed(model, /^(detection_|b)?boxes$/), outputNamed(model, /^(detection_)?scores$/)];
  if (boxes && scores) return { boxes, scores, classes: outputNamed(model, /^(detection_)?(classes|labels)$/) };
  const [only, second] = model.outputs;
  return !second && only?.shape?.length === 4 && only.shape[3] === 7 ? { boxes: only } : undefined;
}

function orderOf(model: ModelInfo): SsdSettings['order'] {
  if (model.postprocessing?.ssd || outputNamed(model, /^detection_boxes$/)) return 'yxyx';
  if (ssdPorts(model)) return 'xyxy';
  const reason = `The model "${model.name}" does not say the order of a box's numbers.`;
  throw failure('invalid-config', reason, 'Set "order": xyxy, or yxyx as TensorFlow usually has it.');
}

export function ssdDecoder(model: ModelInfo, given: DetectOptions, labels: Labels): Decoder | undefined {
  const ports: Ports | undefined = ssdPorts(model) ?? boxesAndScores(model);
  if (!ports) return undefined;
  const { boxes, scores, classes } = ports;
  const own = model.postprocessing?.ssd;
  const isFinished = Boolean(classes) || !scores;
  const isTorchvision = boxes.name === 'boxes' && classes?.name === 'labels';
  const settings: SsdSettings = {
    minScore: given.minScore ?? Math.max(USUAL.minScore, own?.minScore ?? 0),
    maxOverlap: given.maxOverlap ?? own?.maxOverlap ?? (isFinished ? 1 : 0.45),
    acrossClasses: given.acrossClasses ?? own?.acrossClasses ?? false,
    limit: given.limit ?? own?.limit ?? USUAL.limit,
    order: given.order ?? orderOf(model),
    normalised: given.normalised ?? !isTorchvision,
    background: given.background ?? !own,
    activation: given.activation ?? 'none',
    priors: given.priors,
    variances: given.variances,
  };
  return {
    outputs: [boxes, scores, classes].flatMap((port) => port?.name ?? []),
    decode(outputs, placement) {
      const [corners, ...others] = [boxes, scores, classes].map((port) => port && outputs[port.name]);
      if (!isFinished && !own && !given.priors) refuseOffsets(corners as Tensor);
      return readSsd({ boxes: corners as Tensor, scores: others[0], classes: others[1] }, placement, settings, labels);
    },
  };
}

/** Corners come in order. Offsets from priors do so only by chance, and would pass for boxes. */
function refuseOffsets(boxes: Tensor): void {
  const data = numbersOf(boxes);
  let reversed = 0;
  for (let at = 0; at < data.length; at += 4)
    if ((data[at + 2] as number) < (data[at] as number) || (data[at + 3] as number) < (data[at + 1] as number))
      reversed++;
  if (reversed <= data.length / 4 / 10) return;
  const reason = "The model's boxes are not corners, and its file does not say what they are.";
  throw failure('invalid-config', reason, 'Set "priors" as in its training, or for a DETR set "format" to detr.');
}
