import type { KeyPath } from '@inferloom/core';
import { normaliseKey, peek, Section, suggestType } from '../section';
import { COMMON_KEYS, type Flow, replacing, type StepType, type ValueTracker } from './flow';
import { imageToNdArray } from './image';
import { model } from './models';
import { classifierOutput, logging, regressionOutput } from './outputs';
import { python } from './python';
import { BOX_TYPES } from './vision/boxes';
import { CROP_TYPES } from './vision/crop';
import { DRAW_TYPES } from './vision/draw';
import { videoCapture } from './vision/video';

const TYPES: Record<string, StepType> = {
  CLASSIFIER_OUTPUT: classifierOutput,
  DEEPLEARNING4J: model,
  IMAGE_TO_NDARRAY: imageToNdArray,
  KERAS: model,
  LOGGING: logging,
  ND4JTENSORFLOW: model,
  ONNX: model,
  PYTHON: python,
  REGRESSION_OUTPUT: regressionOutput,
  SAMEDIFF: model,
  TENSORFLOW: model,
  ...BOX_TYPES,
  ...CROP_TYPES,
  ...DRAW_TYPES,
  VIDEO_CAPTURE: videoCapture,
};

const EXPORT_TO_ONNX = 'Use an ONNX step with the model that it was made from';

/** Konduit's types that have no meaning here: why, and what to do. */
const REFUSED: Record<string, [reason: string, remedy: string]> = {
  SHOW_IMAGE: ["opens a window on the server's screen", 'Remove it, and show the image that the pipeline gives.'],
  FRAME_CAPTURE: [
    "reads the server's camera",
    'Remove it, and send each frame as the image. In a page, run the pipeline on a stream: see docs/guides/streams.md.',
  ],
  DOCUMENTPARSER: ['reads documents with Java libraries', 'Read them in a PYTHON step.'],
  SAMEDIFF_TRAINING: ['trains a model while it is served', 'Train it first, and run it with a SAMEDIFF step.'],
  TENSORRT: ['runs an engine that is built for one GPU', `${EXPORT_TO_ONNX}, and --backend tensorrt.`],
  TVM: ['loads a library of native code', `${EXPORT_TO_ONNX}.`],
};

function refusalOf(tag: unknown, names: string[]): [reason: string, remedy: string] {
  const [, [why, remedy] = []] = Object.entries(REFUSED).find(([name]) => isType(name, tag)) ?? [];
  if (why && remedy) return [`The step type "${tag}" is not supported: it ${why}.`, remedy];
  const reason = tag === undefined ? 'This step has no "@type".' : `There is no step type "${tag}".`;
  return [reason, suggestType(String(tag ?? ''), names)];
}

const isType = (name: string, tag: unknown): boolean => normaliseKey(name) === normaliseKey(String(tag).trim());

/** Gives the flow after a step, and the step as Konduit would print it. */
export async function translateStep(
  given: unknown,
  path: KeyPath,
  label: string | undefined,
  flow: Flow,
  tracker: ValueTracker,
): Promise<{ flow: Flow; value: unknown }> {
  const { builder } = tracker;
  const tag = peek(given, '@type');
  const names = Object.keys(TYPES);
  const type = names.find((name) => isType(name, tag));
  if (!type) {
    builder.diagnostics.add([...path, '@type'], ...refusalOf(tag, names));
    return { flow: replacing(flow, flow.data, undefined), value: given };
  }
  const { keys, translate } = TYPES[type] as StepType;
  const step = new Section(given, { ...COMMON_KEYS, ...keys }, path, builder.diagnostics);
  const writer = builder.writerFor(label ?? type.toLowerCase(), path);
  return { flow: await translate(step, { ...writer, tracker, type, flow }), value: step.value };
}
