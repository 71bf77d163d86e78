import { failure, type InferloomError, isRecord, type ModelFiles, type ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, type Remedies, within } from '@inferloom/graph/build';
import type { ReadModel } from '../format';
import type { Zip } from '../zip';
import { type KerasVersion, type Layer, parseLayer } from './config';
import { Hdf5 } from './hdf5';
import { nameOutputs, readInputs } from './ports';
import { parsePythonJson } from './python-json';
import { checkTypes, translate } from './translate';
import { takeArchiveWeights, takeH5Weights } from './weights';

const REMEDIES: Partial<Remedies> = {
  'unsupported-model':
    'See docs/reference/formats/keras.md for what is, or export the model as a SavedModel or to ONNX.',
};

function versionOf(version: unknown, backend?: string): KerasVersion {
  const [, major, minor, suffix] =
    /^(\d+)\.(\d+)[^-]*(-tf)?/.exec(String(version)) ?? invalid('it names no version of Keras');
  return {
    major: Number(major),
    minor: Number(minor),
    backend,
    hasCornerPixels: major === '2' && Number(minor) < 3 && !suffix,
    losesMasks: major === '3' && minor === '16',
  };
}

function parseModel(config: string, savedBy: KerasVersion): Layer {
  const model = parseLayer(parsePythonJson(config), savedBy);
  checkTypes(model);
  return model;
}

function toModel(model: Layer, savedBy: KerasVersion, options: ReadOptions, weightBytes: number): ReadModel {
  const inputs = readInputs(model, options);
  const outputs = g.sinkTransposes(nameOutputs(model, translate(model, inputs, savedBy, weightBytes), inputs));
  const nodes = g.nodesFor(outputs.map(({ value }) => value));
  const images = new Set(nodes.flatMap((node) => (String(node.attributes.perm) === '0,3,1,2' ? node.inputs : [])));
  for (const input of inputs) if (images.has(input.value)) input.layout = 'NHWC';
  return { runnable: g.buildModel(inputs, outputs) };
}

function notAModel({ root }: Hdf5): InferloomError {
  const isWeights =
    root.keys.some((key) => /^(layers|vars|model_weights)\b/.test(key)) ||
    'layer_names' in root.attrs ||
    'layer_names0' in root.attrs;
  return failure(
    'unsupported-model',
    isWeights
      ? 'it holds only the weights of a Keras model, without its layers.'
      : 'it is an HDF5 file, but no Keras model.',
    'Save the whole model with model.save("model.keras"), not with save_weights, and name that file.',
  );
}

/** Translates a Keras model that was saved as one HDF5 file. */
export function readKerasH5({ address, bytes }: ModelFiles, options: ReadOptions): ReadModel {
  function read(): ReadModel {
    const file = new Hdf5(bytes);
    const text = (name: string): string | undefined => file.texts(file.root, name)[0];
    const config = text('model_config');
    if (config === undefined) throw notAModel(file);
    const savedBy = versionOf(text('keras_version'), text('backend'));
    const model = parseModel(config, savedBy);
    takeH5Weights(model, file, savedBy);
    return toModel(model, savedBy, options, bytes.length);
  }
  return within(address, read, REMEDIES);
}

/** Translates a .keras file. */
export function readKerasArchive({ address }: ModelFiles, zip: Zip, options: ReadOptions): ReadModel {
  const text = (name: string): string => new TextDecoder().decode(zip.read(name));
  function read(): ReadModel {
    const metadata = parsePythonJson(text('metadata.json'));
    const savedBy = versionOf(isRecord(metadata) && metadata.keras_version);
    const model = parseModel(text('config.json'), savedBy);
    const weights = zip.read('model.weights.h5');
    takeArchiveWeights(model, new Hdf5(weights));
    return toModel(model, savedBy, options, weights.length);
  }
  return within(address, read, REMEDIES);
}
