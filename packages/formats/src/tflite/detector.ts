// A TFLite SSD keeps its anchors in a final operator or, for MediaPipe, in its metadata. Either becomes plain arithmetic
// in the graph, and the step that reads the boxes suppresses overlaps.

import type { Postprocessing } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import { Table } from '../flatbuffer-table';
import { guarded } from '../guarded';
import { readCustomOptions } from './custom-options';
import type { BoxCoder, Document, Tensor } from './document';
import { customMetadata, outputDescribedAs } from './metadata';
import { DECODE_BOXES } from './operators/decode-boxes';
import type { Part } from './part';

/** The numbers of the fields in MediaPipe's object_detector_metadata_schema.fbs. */
const DETECTOR = { anchors: 1, decoding: 2 };
const DECODING = { classes: 0, x: 6, y: 7, width: 8, height: 9, isExponential: 10, hasLogits: 11 };
const ANCHOR = { x: 0, y: 1, width: 2, height: 3 };
const FIELDS = ['y', 'x', 'height', 'width'] as const;

interface Detector {
  /** Offsets, scores and anchors. */
  inputs: (Tensor | undefined)[];
  boxCoder: BoxCoder;
  ssd: NonNullable<Postprocessing['ssd']>;
}

const floats = (name: string, shape: number[] = [], numbers: number[] = []): Tensor => ({
  name,
  typeCode: 0,
  shape,
  signature: shape,
  bytes: new Uint8Array(Float32Array.from(numbers).buffer),
  isState: false,
});

function fromOperator({ operations, outputs }: Part): Detector | undefined {
  const last = operations.at(-1);
  const givesAll = outputs.every(({ tensor }) => last?.outputs.includes(tensor));
  if (last?.op !== 'TFLite_Detection_PostProcess' || !givesAll) return undefined;
  const settings = guarded(`the options of ${last.op} cannot be read`, () => readCustomOptions(last.customOptions));
  const number = (key: string): number => settings.get(key) ?? invalid(`${last.op} has no "${key}"`);
  const ssd = {
    minScore: number('nms_score_threshold'),
    maxOverlap: number('nms_iou_threshold'),
    acrossClasses: !settings.get('use_regular_nms'),
    limit: number('max_detections'),
  };
  if (!(ssd.limit > 0 && ssd.maxOverlap > 0 && ssd.minScore <= 1))
    invalid(`the thresholds of ${last.op} are out of range`);
  const scales = ['y_scale', 'x_scale', 'h_scale', 'w_scale'].map(number);
  const boxCoder = { scales, classes: number('num_classes'), isExponential: true, hasLogits: false };
  return { inputs: last.inputs, boxCoder, ssd };
}

function fromMetadata(document: Document, part: Part): Detector | undefined {
  const bytes = customMetadata(document, 'DETECTOR_METADATA');
  const root = bytes && Table.root(bytes, "detector's metadata");
  const [decoding, listed] = [root?.table(DETECTOR.decoding), root?.table(DETECTOR.anchors)?.table(0)?.tables(0)];
  if (!decoding || !listed) return undefined;
  const anchors = listed.flatMap((anchor) => FIELDS.map((field) => anchor.number(ANCHOR[field], 'float32')));
  const [offsets, scores] = ['location', 'score'].map((name) => outputDescribedAs(document, part, name));
  return {
    inputs: [offsets, scores, floats('anchors', [listed.length, 4], anchors)],
    boxCoder: {
      scales: FIELDS.map((field) => decoding.number(DECODING[field], 'float32')),
      classes: decoding.number(DECODING.classes, 'int32'),
      isExponential: decoding.flag(DECODING.isExponential),
      hasLogits: decoding.flag(DECODING.hasLogits),
    },
    // As in MediaPipe's ObjectDetector.
    ssd: { maxOverlap: 0.3, acrossClasses: true },
  };
}

/** The part with the outputs `boxes` and `scores`, if its file says how to decode them. Any other gives real numbers. */
export function withDecodedBoxes(document: Document, part: Part): { part: Part; ssd?: Detector['ssd'] } {
  const finished = fromOperator(part);
  const detector = finished ?? fromMetadata(document, part);
  if (!detector) return { part: { ...part, outputs: part.outputs.map((output) => ({ ...output, isReal: true })) } };
  const { inputs, boxCoder, ssd } = detector;
  const outputs = [floats('boxes'), floats('scores')];
  const decode = { op: DECODE_BOXES, inputs, outputs, customOptions: new Uint8Array(), boxCoder };
  const operations = [...(finished ? part.operations.slice(0, -1) : part.operations), decode];
  return { part: { ...part, operations, outputs: outputs.map((tensor) => ({ name: tensor.name, tensor })) }, ssd };
}
