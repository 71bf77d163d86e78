// Sound models of each format.

import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { zipSync } from 'fflate';
import { globSync } from 'tinyglobby';
import { randomNetwork } from '../../../packages/compiler/test/random-float';
import { randomQuantised } from '../../../packages/compiler/test/random-int8';
import { toOnnxFile } from '../../../packages/formats/src/onnx/write';
import * as tiny from '../../oracles/architectures/tiny';
import { recordedCases } from '../../oracles/openvino/recorded-cases';
import { BIN, smallNet } from '../../oracles/openvino/tiny-ir';
import { WRITTEN } from '../../oracles/pmml/written';
import { readCase } from '../../oracles/tensorflow/cases';
import { checkpointOf, configsOf, shapesOf, variants } from '../../oracles/vision/tiny-resnet';
import { DLIB, lacking, ROOT } from '../../support/paths';
import { tinyModels } from '../../support/tiny-models';
import { sample } from './fuzz';

const kept = (pattern) => globSync(pattern, { cwd: join(ROOT, 'test/oracles'), absolute: true }).sort();

/** A model's file, and those that belong beside it. */
export function modelAt(path: string, needs = {}) {
  const folder = dirname(path);
  const others = path.endsWith('saved_model.pb') ? globSync('variables/*', { cwd: folder }).sort() : [];
  const names = [basename(path), basename(path).replace(/\.xml$/, '.bin'), ...others];
  const there = names.filter((name) => existsSync(join(folder, name)));
  return sample(Object.fromEntries(there.map((name) => [name, readFileSync(join(folder, name))])), needs);
}

const TINY = tinyModels();

/** Those with no convolution may have no work for a kernel, and the compiler leaves such a model. */
export const networks = () =>
  Array.from({ length: 30 }, (_, seed) => (seed % 3 ? randomNetwork(seed) : randomQuantised(seed, 127)))
    .filter(({ program }) => program.graph.nodes.some(({ op }) => op.endsWith('Conv')))
    .map(({ program }) => sample({ 'model.onnx': toOnnxFile(program).bytes }));

export const onnx = () =>
  [...networks(), sample({ 'model.onnx': TINY['echo-picture.onnx'] })].flatMap(({ files }) =>
    [{ anySize: true }, { shapes: { '*': [null] } }].map((needs) => sample(files, needs)),
  );

export const safetensors = () =>
  variants.map((variant) => sample({ 'model.safetensors': checkpointOf(shapesOf(variant)), ...configsOf(variant) }));

/** Those of a few kilobytes. */
export const transformers = () =>
  tiny.variants
    .filter(({ name }) => !/mobilenet|timm/.test(name))
    .map((variant) => {
      const { 'model.safetensors': main, ...others } = tiny.filesOf(variant);
      return sample({ 'model.safetensors': main, ...others }, { embed: variant.embed, text: 'length' in variant });
    });

/** A dense layer that is called twice, inside a model that is used as a layer. */
export function functionalLayers() {
  const calls = (...links) => links.map(([name, call]) => [[name, call, 0, {}]]);
  const layer = (class_name, name, config, inbound_nodes) => ({
    class_name,
    name,
    config: { name, ...config },
    inbound_nodes,
  });
  const input = (name) => layer('InputLayer', name, { batch_input_shape: [null, 2], dtype: 'float32' }, []);
  const wired = (layers, last) => ({ layers, input_layers: [[layers[0].name, 0, 0]], output_layers: [[last, 1, 0]] });
  const inner = wired([input('in'), layer('Dense', 'twice', { units: 2 }, calls(['in', 0], ['twice', 0]))], 'twice');
  const outer = wired([input('x'), layer('Model', 'inner', inner, calls(['x', 0]))], 'inner');
  const weights = [
    { name: 'twice/kernel', shape: [2, 2], dtype: 'float32' },
    { name: 'twice/bias', shape: [2], dtype: 'float32' },
  ];
  const modelTopology = { class_name: 'Model', config: { name: 'outer', ...outer } };
  return sample({
    'model.json': { modelTopology, weightsManifest: [{ paths: ['w'], weights }] },
    w: new Uint8Array(24),
  });
}

export const tfjs = () => [
  functionalLayers(),
  ...['layers', 'graph'].map((kind) =>
    sample({ 'model.json': TINY[`${kind}/model.json`], 'weights.bin': TINY[`${kind}/weights.bin`] }),
  ),
];

export function faceApi() {
  const manifest = readFileSync(DLIB);
  const shards = JSON.parse(manifest.toString())[0].paths.map((name) => [
    name,
    readFileSync(join(dirname(DLIB), name)),
  ]);
  return [sample({ 'manifest.json': manifest, ...Object.fromEntries(shards) })];
}

export async function openVino() {
  const everyLayer = lacking('slow', 'python') ? [] : await recordedCases();
  const small = everyLayer.map(({ path }) => modelAt(path));
  return [sample({ 'net.xml': smallNet(), 'net.bin': BIN }), ...small];
}

export const tensorFlow = () =>
  kept('tensorflow/recorded/*/case.json').map((file) => {
    const { source, ...needs } = readCase(dirname(file)).model;
    return modelAt(source.endsWith('.pb') ? source : join(source, 'saved_model.pb'), needs);
  });

export const keras = (extension) => kept(`keras/models/{cnn,text}-*.${extension}`).map((path) => modelAt(path));
export const dl4j = () => kept('dl4j/kept/*.zip').map((path) => modelAt(path, { savedWith: 'beta7' }));
export const sameDiff = () => kept('dl4j/kept/*.fb').map((path) => modelAt(path));
export function tflite() {
  const models = kept('tflite/recorded/*/*.tflite').map((path) => modelAt(path, { labels: true, preprocessing: true }));
  const bundle = zipSync({ ...models[0].files, 'labels.txt': Buffer.from('a\nb\nc\n') });
  return [...models, sample({ 'model.zip': bundle }, { labels: true })];
}
export const pmml = () => Object.values(WRITTEN).map((xml) => sample({ 'model.pmml': xml }));

export const labels = () => [
  sample({ 'labels.txt': 'cat\ndog\n' }),
  sample({ 'labels.json': { id2label: { 0: ['n01', 'cat'], 1: 'dog' } } }),
];
