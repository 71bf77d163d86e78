// Layer norm, RMS norm and softmax, a run of channels at a time. They stay in the nearest cache between the passes.
import { type Code, type Int, i32, repeat, several, v128 } from '../assembler/code';
import type { Target } from '../emit/target';
import type { NormaliseLayer } from '../layers';
import { curvesOf } from './curves';
import { epilogue } from './epilogue';
import { assembleKernel, channelAddress, type KernelCode } from './kernel';
import { type Addresses, acrossLanes, forPixels, forVectors } from './pixels';
import { load } from './storage';

export function normaliseKernel(layer: NormaliseLayer, target: Target): KernelCode {
  const { input: map, method, length, epsilon } = layer;
  return assembleKernel(target, (context) => {
    const { int, vector, all, multiplyAdd } = context;
    const [finish, { exp }] = [epilogue(context, layer), curvesOf(context)];
    const [value, centre, factor] = several(3, vector);
    const first = int();
    const each = (body: Parameters<typeof forVectors>[2]): Code =>
      forVectors(context, length, (channel, orElse) => body(i32.add(first, channel), orElse));

    function run({ from, other, to }: Addresses): Code {
      const read = (channel: Int): Code => load(context, map, channelAddress(map, from, channel), 0);
      const centred = (channel: Int): Code => (method === 'rms' ? read(channel) : v128.sub(read(channel), centre));
      const term = (channel: Int): Code =>
        method === 'softmax' ? [value.set(centred(channel)), exp(value)] : centred(channel);
      const [start, combine] = method === 'softmax' ? [-Infinity, v128.max] : [0, v128.add];
      const findCentre = [
        centre.set(all(start)),
        each((channel, orElse) => centre.set(combine(centre, orElse(read(channel), start)))),
        acrossLanes(centre, combine),
        method === 'layer' ? centre.set(v128.div(centre, all(length))) : [],
      ];
      const deviation = v128.sqrt(v128.add(v128.div(factor, all(length)), all(epsilon)));
      return [
        method === 'rms' ? [] : findCentre,
        factor.set(v128.zero),
        each((channel, orElse) => [
          value.set(orElse(term(channel), 0)),
          factor.set(method === 'softmax' ? v128.add(factor, value) : multiplyAdd(value, value, factor)),
        ]),
        acrossLanes(factor, v128.add),
        factor.set(v128.div(all(1), method === 'softmax' ? factor : deviation)),
        each((channel) => [value.set(v128.mul(term(channel), factor)), finish(value, { to, other, channel })]),
      ];
    }
    return forPixels(context, layer, (addresses) => repeat(first, 0, map.channels, length, run(addresses)));
  });
}
