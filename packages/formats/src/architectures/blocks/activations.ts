import { unsupportedSetting } from '../../metadata/config-files';
import type { Features, Network } from './network';

export type Activation = (network: Network, x: Features) => Features;

const plain =
  (op: string): Activation =>
  (network, x) =>
    network.apply(op, x);

export const [relu, tanh, hardSwish] = [plain('Relu'), plain('Tanh'), plain('HardSwish')];

const affine = (network: Network, x: Features, scale: number, shift: number): Features =>
  network.apply('Add', network.apply('Mul', x, network.scalar(scale)), network.scalar(shift));

/** x times a step that rises from 0 to 1. The compiler fuses this form into the layer before. */
const gated =
  (step: Activation): Activation =>
  (network, x) =>
    network.apply('Mul', x, step(network, x).name);

const sigmoidOf =
  (factor: number): Activation =>
  (network, x) =>
    network.apply('Sigmoid', network.apply('Mul', x, network.scalar(factor)));

export const silu = gated(plain('Sigmoid'));

const gelu = gated((network, x) =>
  affine(network, network.apply('Erf', network.apply('Mul', x, network.scalar(Math.SQRT1_2))), 0.5, 0.5),
);

const tanhGelu = gated((network, x) => {
  const root = Math.sqrt(2 / Math.PI);
  const cubic = network.apply('Mul', x, affine(network, network.apply('Mul', x, x.name), 0.044715 * root, root).name);
  return affine(network, tanh(network, cubic), 0.5, 0.5);
});

/** By transformers' names. */
const ACTIVATIONS = new Map<string, Activation>(
  Object.entries({
    gelu,
    gelu_python: gelu,
    gelu_new: tanhGelu,
    gelu_fast: tanhGelu,
    gelu_pytorch_tanh: tanhGelu,
    quick_gelu: gated(sigmoidOf(1.702)),
    relu,
    silu,
    swish: silu,
    tanh,
  }),
);

/** The activation that a setting of a config names. */
export function activationNamed(setting: string, name: string, file?: string): Activation {
  const activation = ACTIVATIONS.get(name);
  if (activation) return activation;
  throw unsupportedSetting(setting, name, file);
}
