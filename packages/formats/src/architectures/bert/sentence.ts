// The modules of sentence-transformers, as the end of the graph.
import type { Pooling } from '@inferloom/core';
import * as z from 'zod/mini';
import { type ConfigFiles, unsupportedSetting } from '../../metadata/config-files';
import { settings } from '../../metadata/image-processor';
import { type SentenceModules, unsupportedModule } from '../../metadata/sentence-modules';
import { readSafetensors } from '../../safetensors/read';
import { type Activation, activationNamed } from '../blocks/activations';
import { denseOnRows, layerNorm } from '../blocks/dense';
import type { Features, Network } from '../blocks/network';
import { firstToken, joinRows, toRows, weightedMean } from '../blocks/pooling';
import { penaltyOf } from '../blocks/tokens';
import type { Encoded } from './encoder';

export type Layer = (network: Network, rows: Features) => Features | Promise<Features>;

const denseSchema = settings({
  bias: z.boolean(),
  activation_function: z.string(),
  use_residual: z.boolean(),
  module_input_name: z.string(),
  module_output_name: z.string(),
});

export function pool(network: Network, { tokens, mask }: Encoded, modes: Pooling[]): Features {
  const poolers: Record<Pooling, () => Features> = {
    cls: () => firstToken(network, tokens),
    mean: () => weightedMean(network, tokens, mask),
    max() {
      const masked = network.op('Add', [tokens.name, penaltyOf(network, mask, [2])]);
      return { ...tokens, name: network.op('ReduceMax', [masked], { axes: [1] }) };
    },
    'mean-sqrt-length'() {
      const root = network.op('Sqrt', [network.op('ReduceSum', [mask, network.integers([1])])]);
      return network.apply('Mul', poolers.mean(), network.op('Unsqueeze', [root, network.integers([2])]));
    },
  };
  return joinRows(
    network,
    modes.map((mode) => toRows(network, poolers[mode]())),
  );
}

/** Reads the configs of the modules after the pooling. Their weights are fetched as they are built. */
export async function readLayers(files: ConfigFiles, { layers, truncateTo }: SentenceModules): Promise<Layer[]> {
  const read = await Promise.all(layers.map(({ kind, path }) => readLayer(files, kind, path)));
  if (!truncateTo) return read;
  const truncate: Layer = (network, rows) => {
    const width = Math.min(truncateTo, rows.width);
    return { name: network.op('Slice', [rows.name, ...[0, width, 1].map((each) => network.integers([each]))]), width };
  };
  return [...read, truncate];
}

const normalise: Layer = (network, rows) => {
  const length = network.op('ReduceL2', [rows.name], { axes: [1] });
  return network.apply('Div', rows, network.op('Max', [length, network.scalar(1e-12)]));
};

async function readLayer(files: ConfigFiles, kind: string, path: string): Promise<Layer> {
  const withWeights =
    (layer: Layer): Layer =>
    async (network, rows) => {
      const address = `${path}/model.safetensors`;
      const file = { address, bytes: await files.bytes(address), beside: files.bytes };
      network.weights.add(`${path}.`, readSafetensors(file, network.newName('module')));
      return layer(network, rows);
    };
  if (kind === 'Normalize') return normalise;
  if (kind === 'LayerNorm') return withWeights((network, rows) => layerNorm(network, rows, `${path}.norm`, 1e-5));
  if (kind !== 'Dense') throw unsupportedModule(kind);

  const file = `${path}/config.json`;
  const config = await files.json(file, denseSchema);
  const { bias: hasBias, activation_function: name = 'Tanh' } = config;
  if (config.use_residual) throw unsupportedSetting('use_residual', true, file);
  for (const end of ['module_input_name', 'module_output_name'] as const)
    if ((config[end] ?? 'sentence_embedding') !== 'sentence_embedding')
      throw unsupportedSetting(end, config[end], file);
  const own = name.replace(/^torch\.nn\.(\w+\.)*/, '').toLowerCase();
  const activation: Activation = own === 'identity' ? (_, x) => x : activationNamed('activation_function', own, file);
  return withWeights((network, rows) => activation(network, denseOnRows(network, rows, `${path}.linear`, { hasBias })));
}
