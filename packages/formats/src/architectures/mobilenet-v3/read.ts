import type { Architecture, Checkpoint } from '../architecture';
import { type Activation, hardSwish, relu } from '../blocks/activations';
import { batchNorm, convolve } from '../blocks/convolution';
import { addOutput } from '../blocks/heads';
import type { Features, Network } from '../blocks/network';
import { toRows } from '../blocks/pooling';
import { readTimmConfig } from '../blocks/preprocessing';

/** What the weights do not show: each stage's stride, and how many stages have ReLU in place of hard swish. */
const SIZES = {
  small: { strides: [2, 2, 2, 1, 2], reluStages: 2 },
  large: { strides: [1, 2, 2, 2, 1, 2], reluStages: 3 },
};

/** timm's MobileNetV3 of any width and depth, with the ports from TensorFlow (`tf_`) and the variant `rw`. */
export async function readMobileNet(checkpoint: Checkpoint): Promise<Architecture> {
  const { preprocessing, channels } = readTimmConfig(checkpoint);
  // TensorFlow's padding depends on the image's size.
  const [width, height] = (checkpoint.type.startsWith('tf_') && preprocessing.size) || ['width', 'height'];
  return {
    unused: /^classifier\./,
    build(network) {
      const pixels = { name: network.input('pixels', ['batch', channels, height, width]), width: channels };
      return { ...addOutput(network, embed(network, pixels, checkpoint.type), checkpoint), preprocessing };
    },
  };
}

function embed(network: Network, pixels: Features, variant: string): Features {
  const { strides, reluStages } = SIZES[variant.includes('small') ? 'small' : 'large'];
  const [isPorted, isRw] = [variant.startsWith('tf_'), variant.endsWith('_rw')];
  const usual = variant.includes('minimal') ? relu : hardSwish;
  const has = (prefix: string): boolean => network.weights.has(`${prefix}.weight`);

  function unit(input: Features, conv: string, norm: string, stride = 1): Features {
    const convolved = convolve(network, input, conv, { stride, padding: isPorted ? 'same' : 'centred' });
    return batchNorm(network, convolved, norm, isPorted || isRw ? 1e-3 : 1e-5);
  }

  function squeezeAndExcite(input: Features, prefix: string, activation: Activation): Features {
    if (!has(`${prefix}.conv_reduce`)) return input;
    const reduced = convolve(network, network.apply('GlobalAveragePool', input), `${prefix}.conv_reduce`);
    const { name } = convolve(network, (isRw ? activation : relu)(network, reduced), `${prefix}.conv_expand`);
    return network.apply('Mul', input, network.op('HardSigmoid', [name], { alpha: { float: 1 / 6 } }));
  }

  /** The first stage's blocks have no expansion, and the last stage is a plain convolution. */
  function block(input: Features, stage: number, index: number): Features {
    const [at, activation] = [`blocks.${stage}.${index}`, stage < reluStages ? relu : usual];
    if (stage === strides.length) return activation(network, unit(input, `${at}.conv`, `${at}.bn1`));
    const stride = index === 0 ? strides[stage] : 1;
    const expanded = stage === 0 ? input : activation(network, unit(input, `${at}.conv_pw`, `${at}.bn1`));
    const [norm, projection, lastNorm] = stage === 0 ? ['bn1', 'conv_pw', 'bn2'] : ['bn2', 'conv_pwl', 'bn3'];
    const filtered = activation(network, unit(expanded, `${at}.conv_dw`, `${at}.${norm}`, stride));
    const output = unit(squeezeAndExcite(filtered, `${at}.se`, activation), `${at}.${projection}`, `${at}.${lastNorm}`);
    const hasShortcut = stride === 1 && output.width === input.width && !(isRw && stage === 0);
    return hasShortcut ? network.add(output, input) : output;
  }

  let features = usual(network, unit(pixels, 'conv_stem', 'bn1', 2));
  for (let stage = 0; stage <= strides.length; stage++) {
    for (let index = 0; index === 0 || has(`blocks.${stage}.${index}.bn1`); index++)
      features = block(features, stage, index);
  }
  return toRows(network, usual(network, convolve(network, network.apply('GlobalAveragePool', features), 'conv_head')));
}
