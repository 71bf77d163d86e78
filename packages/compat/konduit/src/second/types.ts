import type { KeyPath } from '@inferloom/core';
import { normaliseKey, peek, Section, suggestType } from '../section';
import { COMMON_KEYS, type Flow, replacing, type StepType, type ValueTracker } from './flow';
import { imageToNdArray } from './image';
import { model } from './models';
import { classifierOutput, logging, regressionOutput } from './outputs';
import { python } from './python';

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
};

const UNSUPPORTED =
  /^(DRAW_|CROP_|BOUNDING_BOX_)|^(SSD_TO_BBOX|YOLO_BBOX|EXTRACT_BOUNDING_BOX|RELATIVE_TO_ABSOLUTE|IMAGE_RESIZE|IMAGE_CROP|GRAY_SCALE|PERSPECTIVE_TRANSFORM|SHOW_IMAGE|FRAME_CAPTURE|VIDEO_CAPTURE|DOCUMENTPARSER|SAMEDIFF_TRAINING|TENSORRT|TVM)$/i;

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
  const type = names.find((name) => normaliseKey(name) === normaliseKey(String(tag).trim()));
  if (!type) {
    const isKnown = UNSUPPORTED.test(String(tag));
    const unknown = isKnown ? `The step type "${tag}" is not supported.` : `There is no step type "${tag}".`;
    const reason = tag === undefined ? 'This step has no "@type".' : unknown;
    builder.diagnostics.add([...path, '@type'], reason, suggestType(isKnown ? '' : String(tag ?? ''), names));
    return { flow: replacing(flow, flow.data, undefined), value: given };
  }
  const { keys, translate } = TYPES[type] as StepType;
  const step = new Section(given, { ...COMMON_KEYS, ...keys }, path, builder.diagnostics);
  const writer = builder.writerFor(label ?? type.toLowerCase(), path);
  return { flow: await translate(step, { ...writer, tracker, type, flow }), value: step.value };
}
