// What a model says of its use. The numbers of the fields are those of TFLite's metadata_schema.fbs.

import type { Preprocessing } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import { dataViewOf } from '@inferloom/graph/tensor/bytes';
import { Table } from '../flatbuffer-table';
import { readLabels } from '../labels';
import { TEACHABLE_MACHINE } from '../metadata/teachable-machine';
import { Zip } from '../zip';
import { typeOf } from './constants';
import type { Document, Subgraph, Tensor } from './document';
import type { Part } from './part';
import { quantisationOf } from './quantisation';

const SUBGRAPHS = 3;
const SUBGRAPH = { inputs: 2, outputs: 3, custom: 9 };
const CUSTOM = { name: 0, data: 1 };
const TENSOR = { name: 0, units: 4, files: 6 };
const UNIT = { kind: 0, options: 1 };
const NORMALISATION = { kind: 1, mean: 0, deviation: 1 };
const FILE = { name: 0, kind: 2 };
/** Files that name the places on an axis, as for a classifier, or the values in a tensor, as for a detector. */
const LABEL_FILES = [2, 3];
/** The record that ends a zip: its length, its mark, and where it has the size and the place of the directory. */
const END = { length: 22, mark: 0x06054b50, size: 12, offset: 16 };

const STRETCHED = { resize: 'stretch', filter: 'bilinear' } as const;

const firstSubgraph = ({ metadata }: Document): Table | undefined =>
  metadata && Table.root(metadata, "model's metadata").tables(SUBGRAPHS)[0];

function describedTensors(document: Document, part: Part, side: 'inputs' | 'outputs'): (Table | undefined)[] {
  const tables = (part.isFirst && firstSubgraph(document)?.tables(SUBGRAPH[side])) || [];
  return part[side].map(({ tensor }) => tables[part.subgraph[side].indexOf(tensor)]);
}

export function customMetadata(document: Document, name: string): Uint8Array | undefined {
  const entries = firstSubgraph(document)?.tables(SUBGRAPH.custom);
  return entries?.find((entry) => entry.text(CUSTOM.name) === name)?.bytes(CUSTOM.data);
}

export function outputDescribedAs(document: Document, part: Part, name: string): Tensor | undefined {
  const index = describedTensors(document, part, 'outputs').findIndex((each) => each?.text(TENSOR.name) === name);
  return part.outputs[index]?.tensor;
}

/** Its places may count from the start of the model or from its own. */
export function appendedZip(file: Uint8Array): Zip | undefined {
  const [view, end] = [dataViewOf(file), file.length - END.length];
  if (end < 0 || view.getUint32(end, true) !== END.mark) return undefined;
  return new Zip(file.subarray(end - view.getUint32(end + END.size, true) - view.getUint32(end + END.offset, true)));
}

/** Those of the first output that has any. Further files are their translations. */
export function labelsOf(document: Document, part: Part, file: Uint8Array): string[] | undefined {
  const name = describedTensors(document, part, 'outputs')
    .flatMap((tensor) => tensor?.tables(TENSOR.files) ?? [])
    .find((each) => LABEL_FILES.includes(each.number(FILE.kind, 'int8')))
    ?.text(FILE.name);
  if (name === undefined) return undefined;
  return readLabels((appendedZip(file) ?? invalid('the zip with its labels is missing from its end')).read(name), name);
}

function normalisationOf(tensor: Table | undefined): Preprocessing | undefined {
  const unit = tensor?.tables(TENSOR.units).find((each) => each.number(UNIT.kind, 'uint8') === NORMALISATION.kind);
  const options = unit?.table(UNIT.options);
  if (!options) return undefined;
  const mean = options.numbers(NORMALISATION.mean, 'float32');
  const scale = options.numbers(NORMALISATION.deviation, 'float32');
  const fits = [1, 3].includes(mean.length) && scale.length === mean.length && !scale.includes(0);
  if (!fits || ![...mean, ...scale].every(Number.isFinite)) invalid('the normalisation in its metadata is damaged');
  return { ...STRETCHED, mean, scale };
}

/** Its exports have no metadata, but keep the names that TensorFlow.js gave their layers as the site trained them. */
const isTeachableMachine = ({ tensors }: Subgraph, { name, shape }: Tensor): boolean =>
  /sequential_\d+_input/.test(name) &&
  String(shape) === '1,224,224,3' &&
  tensors.some((each) => /\bdense_Dense\d/.test(each.name));

/** The copies in MediaPipe's older packages have no metadata. They are told by their own operator and their output's name. */
const isSelfieSegmenter = ({ operations, outputs }: Subgraph, { shape }: Tensor): boolean =>
  /^1,(256|144),256,3$/.test(String(shape)) &&
  /^(activation_10|segment_back)$/.test(outputs[0]?.name ?? '') &&
  operations.some(({ op }) => op === 'Convolution2DTransposeBias');

/** For the first input that may be a picture. `told` is what its exporter says elsewhere. */
export function preprocessingOf(document: Document, part: Part, told?: Preprocessing): Preprocessing | undefined {
  const index = part.inputs.findIndex(({ tensor }) => tensor.shape.length === 4);
  const { tensor, isReal } = part.inputs[index] ?? {};
  if (!tensor) return undefined;
  const published =
    told ??
    normalisationOf(describedTensors(document, part, 'inputs')[index]) ??
    (isSelfieSegmenter(part.subgraph, tensor) ? { ...STRETCHED, mean: [0], scale: [255] } : undefined) ??
    (isTeachableMachine(part.subgraph, tensor) ? TEACHABLE_MACHINE : undefined);
  const [type, quantisation] = [typeOf(tensor), quantisationOf(tensor)];
  if (type === 'float32' || (isReal && quantisation)) return published;
  // As in TFLite's own libraries, unsigned bytes are the pixels themselves.
  if (type !== 'int8' || !quantisation) return published && { ...published, mean: [0], scale: [1] };
  // Calibration spreads the pixels' range over the integers', however they were normalised.
  if (!published) return { ...STRETCHED, mean: [128], scale: [1] };
  const [[step = 1], [zero = 0]] = [quantisation.scales, quantisation.zeros];
  const scale = published.scale.map((each) => each * step);
  return { ...published, scale, mean: published.mean.map((each, at) => each - zero * (scale[at] as number)) };
}
