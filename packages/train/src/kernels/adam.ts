// AdamW, as PyTorch has it.
import { type Code, repeat, several, v128 } from '@inferloom/compiler/wasm/assembler/code';
import type { Context } from '@inferloom/compiler/wasm/kernels/kernel';
import type { Settings } from '../settings';
import type { Layout } from './layout';

/** The running means of a dead unit would decay into denormals, which are slow. */
const TINY = 1e-30;

/** What the kernel reads at `layout.rates`, for a step that counts from 1. */
export function ratesOf({ beta1, beta2, weightDecay }: Settings, learningRate: number, step: number): number[] {
  return [-learningRate / (1 - beta1 ** step), 1 / Math.sqrt(1 - beta2 ** step), 1 - learningRate * weightDecay];
}

export function adam(context: Context, layout: Layout, { beta1, beta2, epsilon }: Settings): Code {
  const { all, multiplyAdd } = context;
  const at = context.int();
  const [rate, correction, decay, gradient, mean, square] = several(6, context.vector);
  const blend = (address: number, beta: number, value: Code): Code =>
    multiplyAdd(v128.load(at, address), all(beta), v128.mul(value, all(1 - beta)));
  const direction = v128.div(mean, multiplyAdd(v128.sqrt(square), correction, all(epsilon)));
  return [
    [rate, correction, decay].map((each, index) => each.set(v128.loadSplat(layout.rates, index * 4))),
    repeat(at, 0, layout.weightCount * 4, 16, [
      gradient.set(v128.load(at, layout.gradients)),
      mean.set(blend(layout.means, beta1, gradient)),
      square.set(blend(layout.squares, beta2, multiplyAdd(gradient, gradient, all(TINY)))),
      v128.store(at, layout.means, v128.and(mean, v128.less(all(TINY), v128.abs(mean)))),
      v128.store(at, layout.squares, square),
      v128.store(at, layout.weights, multiplyAdd(direction, rate, v128.mul(v128.load(at, layout.weights), decay))),
    ]),
  ];
}
