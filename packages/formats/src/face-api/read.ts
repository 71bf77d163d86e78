import { failure, type ModelFiles } from '@inferloom/core';
import { GraphBuilder } from '@inferloom/graph/builder';
import { parseJson, type ReadModel } from '../format';
import { readManifest } from '../tfjs/weights';
import { readWeights, toFilters, toFloats } from './weights';

const SIDE = 150;
const BLOCKS = [
  ['conv32_1', 'conv32_2', 'conv32_3'],
  ['conv64_down', 'conv64_1', 'conv64_2', 'conv64_3'],
  ['conv128_down', 'conv128_1', 'conv128_2'],
  ['conv256_down', 'conv256_1', 'conv256_2', 'conv256_down_out'],
].flat();

interface Features {
  name: string;
  channels: number;
  side: number;
}

/** Translates dlib's ResNet from the bare weights that face-api.js keeps of it. It takes normalised RGB. */
export async function readRecogniser(files: ModelFiles): Promise<ReadModel> {
  const manifest = readManifest(files, parseJson(files.bytes, files.address));
  if (!manifest.some((group) => group.weights.some(({ name }) => name === 'conv32_down/conv/filters'))) {
    const reason = `${files.address} lists bare weights, and they are not those of face-api.js's recogniser.`;
    throw failure('unsupported-model', reason, 'Name face_recognition_model-weights_manifest.json, or a model.json.');
  }
  const weights = await readWeights(files, manifest);
  const graph = new GraphBuilder();
  const apply = (op: string, x: Features, ...more: string[]): Features => ({
    ...x,
    name: graph.op(op, [x.name, ...more]),
  });

  /** A convolution with its scale layer folded in. Those of stride 2 are not padded. */
  function convolve(input: Features, prefix: string, stride: number): Features {
    const stored = weights.take(`${prefix}/conv/filters`, [null, null, input.channels, null]);
    const [size, , , channels] = stored.shape as [number, number, number, number];
    const take = (part: string): Float32Array => toFloats(weights.take(`${prefix}/${part}`, [channels]));
    const [factors, shifts] = [take('scale/weights'), take('scale/biases')];
    const bias = take('conv/bias').map((value, i) => value * (factors[i] as number) + (shifts[i] as number));
    const filters = toFilters(stored, factors);
    const pad = stride === 1 ? size >> 1 : 0;
    const side = Math.floor((input.side + 2 * pad - size) / stride) + 1;
    return { name: graph.conv(input.name, filters, bias, { stride, pad }), channels, side };
  }

  function pool(op: string, input: Features, size: number): Features {
    const name = graph.op(op, [input.name], { kernel_shape: [size, size], strides: [2, 2] });
    return { ...input, name, side: Math.floor((input.side - size) / 2) + 1 };
  }

  /** Zeros fill the missing channels, and the missing last row and column. */
  function padTo(input: Features, channels: number, side: number): Features {
    const missing = [channels - input.channels, side - input.side, side - input.side];
    if (missing.every((length) => length === 0)) return input;
    return { ...apply('Pad', input, graph.integers([0, 0, 0, 0, 0, ...missing])), channels, side };
  }

  function residual(input: Features, name: string): Features {
    const isDown = name.includes('down');
    const branch = convolve(apply('Relu', convolve(input, `${name}/conv1`, isDown ? 2 : 1)), `${name}/conv2`, 1);
    const shortcut = isDown ? pool('AveragePool', input, 2) : input;
    const fit = (features: Features): Features => padTo(features, branch.channels, shortcut.side);
    return apply('Relu', apply('Add', fit(branch), fit(shortcut).name));
  }

  const face = { name: graph.input('face', ['batch', 3, SIDE, SIDE]), channels: 3, side: SIDE };
  const features = BLOCKS.reduce(residual, pool('MaxPool', apply('Relu', convolve(face, 'conv32_down', 2)), 3));
  const matrix = weights.take('fc', [features.channels, null]);
  const pooled = apply('Flatten', apply('GlobalAveragePool', features));
  const descriptor = apply('MatMul', pooled, graph.constant(toFloats(matrix), matrix.shape));
  graph.output('descriptor', descriptor.name, ['batch', matrix.shape[1] as number]);
  weights.checkAllTaken();
  return { runnable: graph.finish(), identity: 'dlib-resnet' };
}
