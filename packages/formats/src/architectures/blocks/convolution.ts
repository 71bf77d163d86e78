import type { Attributes } from '@inferloom/graph/graph';
import { misshapen } from '../../weights';
import type { Features, Network } from './network';

export interface ConvSettings {
  stride?: number;
  dilation?: number;
  /** `centred` keeps the size at a stride of 1. `same` is TensorFlow's, and needs an input of a fixed size. */
  padding?: 'centred' | 'same' | 'none';
}

/** A convolution of [batch, channels, height, width]. Its size, groups and bias are read off the weights. */
export function convolve(network: Network, input: Features, prefix: string, settings: ConvSettings = {}): Features {
  const { stride = 1, dilation = 1, padding = 'centred' } = settings;
  const filters = network.weights.take(`${prefix}.weight`, [null, null, null, null]);
  const [width, perGroup, side, other] = filters.shape as [number, number, number, number];
  if (input.width % perGroup !== 0 || side !== other) throw misshapen(`${prefix}.weight`, filters);
  const bias = network.weights.has(`${prefix}.bias`) ? [network.weight(`${prefix}.bias`, [width])] : [];
  const pad = padding === 'none' ? 0 : (side >> 1) * dilation;
  const attributes: Attributes = {
    kernel_shape: [side, side],
    strides: [stride, stride],
    dilations: [dilation, dilation],
    group: input.width / perGroup,
    ...(padding === 'same' ? { auto_pad: 'SAME_UPPER' } : { pads: [pad, pad, pad, pad] }),
  };
  return { name: network.op('Conv', [input.name, network.stored(filters), ...bias], attributes), width };
}

/** Engines fold it into the convolution before. Doing that here would take a copy of the filters. */
export function batchNorm(network: Network, { name, width }: Features, prefix: string, epsilon = 1e-5): Features {
  const parts = ['weight', 'bias', 'running_mean', 'running_var'];
  const terms = parts.map((part) => network.weight(`${prefix}.${part}`, [width]));
  return { name: network.op('BatchNormalization', [name, ...terms], { epsilon: { float: epsilon } }), width };
}
