import type { ModelFiles } from '@inferloom/core';
import { GraphBuilder } from '@inferloom/graph/builder';
import type { ReadModel } from '../../format';
import { readSafetensors } from '../../safetensors/read';
import { misshapen, scaleFilters, Weights } from '../../weights';
import { type Checkpoint, readCheckpoint, type Unit } from './checkpoint';

// Exported here so that a page fetches one file for both.
export { readCheckpoint };

const BATCH_NORM_EPSILON = 1e-5;

interface Features {
  name: string;
  channels: number;
}

/** Translates a ResNet from transformers or timm. Its depth and widths are read off the weights. */
export async function readResNet(files: ModelFiles): Promise<ReadModel> {
  const weights = new Weights(readSafetensors(files));
  const checkpoint = await readCheckpoint(files);
  const graph = new GraphBuilder();
  const has = ([conv]: Unit): boolean => weights.has(`${conv}.weight`);
  const relu = ({ name, channels }: Features): Features => ({ name: graph.op('Relu', [name]), channels });

  /** A convolution with its batch norm folded in. */
  function convolve(input: Features, [conv, norm]: Unit, stride: number): Features {
    const filters = weights.take(`${conv}.weight`, [null, null, null, null]);
    const [channels, perGroup, side, width] = filters.shape as [number, number, number, number];
    if (input.channels % perGroup !== 0 || side !== width) throw misshapen(`${conv}.weight`, filters);
    const take = (part: string): Float32Array => weights.take(`${norm}.${part}`, [channels]).data;
    const [variance, mean] = [take('running_var'), take('running_mean')];
    const factors = take('weight').map((gain, i) => gain / Math.sqrt((variance[i] as number) + BATCH_NORM_EPSILON));
    const bias = take('bias').map((shift, i) => shift - (mean[i] as number) * (factors[i] as number));
    scaleFilters(filters, factors);
    return {
      name: graph.conv(input.name, filters, bias, { stride, pad: side >> 1, group: input.channels / perGroup }),
      channels,
    };
  }

  function residual(input: Features, stage: number, block: number): Features {
    const stride = block === 0 && (stage > 0 || checkpoint.downsampleFirst) ? 2 : 1;
    const units = [0, 1, 2].map((layer) => checkpoint.layer(stage, block, layer)).filter(has);
    const strided = units.length === 3 && !checkpoint.strideFirst ? 1 : 0;
    const branch = units.reduce((x, unit, i) => convolve(i > 0 ? relu(x) : x, unit, i === strided ? stride : 1), input);
    const projection = checkpoint.shortcut(stage, block);
    const shortcut = has(projection) ? convolve(input, projection, stride) : input;
    return relu({ name: graph.op('Add', [branch.name, shortcut.name]), channels: branch.channels });
  }

  const pixels = { name: graph.input('pixels', ['batch', 3, 'height', 'width']), channels: 3 };
  const stem = relu(convolve(pixels, checkpoint.stem, 2));
  let features = {
    ...stem,
    name: graph.op('MaxPool', [stem.name], { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] }),
  };
  for (let stage = 0; has(checkpoint.layer(stage, 0, 0)); stage++) {
    for (let block = 0; has(checkpoint.layer(stage, block, 0)); block++) features = residual(features, stage, block);
  }
  addClassifier(graph, features, weights, checkpoint);
  weights.checkAllTaken(/num_batches_tracked$/);
  const { labels, preprocessing, isMultiLabel } = checkpoint;
  const postprocessing = { activation: isMultiLabel ? 'sigmoid' : 'softmax' } as const;
  return { runnable: graph.finish(), labels, preprocessing, postprocessing };
}

function addClassifier(graph: GraphBuilder, features: Features, weights: Weights, { classifier }: Checkpoint): void {
  const pooled = graph.op('Flatten', [graph.op('GlobalAveragePool', [features.name])]);
  const matrix = weights.take(`${classifier}.weight`, [null, features.channels]);
  const bias = weights.take(`${classifier}.bias`, matrix.shape.slice(0, 1));
  const operands = [pooled, graph.constant(matrix.data, matrix.shape), graph.constant(bias.data)];
  const logits = graph.op('Gemm', operands, { transB: 1 });
  graph.output('logits', logits, ['batch', bias.data.length]);
}
