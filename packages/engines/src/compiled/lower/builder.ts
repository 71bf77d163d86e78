import { failure } from '@inferloom/core';
import { wholeBlocks } from '../kernels/kernel';
import {
  type Activation,
  type ConvLayer,
  type FeatureMap,
  isOnePixel,
  type Layer,
  outputSize,
  type View,
} from '../network';

/** A value of the graph. */
export interface Value extends View {
  /** Nothing else reads the map, so more work may be folded into the layer that writes it. */
  isSole: boolean;
}

type Draft = Layer extends infer Each ? (Each extends Layer ? Omit<Each, 'output'> : never) : never;

/** Ends the compiling, so that the model goes to the next engine. */
export function refuse(what: string): never {
  throw failure('unsupported-model', `The compiler does not cover ${what}.`, 'ONNX Runtime runs such a model.');
}

export const filled = (length: number, value: number): Float32Array => new Float32Array(length).fill(value);

/** Collects layers, folding each piece of work into the layer before it where it can. */
export class NetworkBuilder {
  readonly layers: Layer[] = [];
  readonly #writers = new Map<FeatureMap, Layer>();

  add(draft: Draft, channels = draft.input.channels): Value {
    const output: FeatureMap = { channels, lanes: wholeBlocks(channels), border: 0 };
    const layer = { ...draft, output } as Layer;
    const isGlobal = layer.kind === 'pool' && !layer.window;
    output.size = isGlobal ? [1, 1] : layer.input.size && outputSize(layer, layer.input.size);
    if (output.size?.some((length) => length < 1)) refuse('a window that is larger than its input');
    if (layer.kind === 'conv' || layer.kind === 'depthwise')
      layer.input.border = Math.max(layer.input.border, ...layer.window.pads);
    this.layers.push(layer);
    this.#writers.set(output, layer);
    return { map: output, isSole: true };
  }

  /** The layer that writes a value, if it may still change. */
  #open({ map, isSole }: Value): Layer | undefined {
    const layer = this.#writers.get(map);
    return isSole && !layer?.activation ? layer : undefined;
  }

  #elementwise(value: Value, rest: Partial<Extract<Draft, { kind: 'elementwise' }>>): Value {
    const { channels } = value.map;
    const draft = {
      kind: 'elementwise',
      input: value.map,
      scale: filled(channels, 1),
      bias: filled(channels, 0),
      ...rest,
    } as const;
    return { ...value, ...this.add(draft) };
  }

  /** value × scale + shift, channel by channel. */
  affine(value: Value, scale: Float32Array, shift: Float32Array): Value {
    const layer = this.#open(value);
    if (!layer || layer.other || !('bias' in layer)) return this.#elementwise(value, { scale, bias: shift });
    const factors = 'filters' in layer ? layer.filters : layer.scale;
    const perChannel = factors.length / scale.length;
    for (const [channel, factor] of scale.entries()) {
      layer.bias[channel] = (layer.bias[channel] as number) * factor + (shift[channel] as number);
      for (let i = channel * perChannel; i < (channel + 1) * perChannel; i++)
        factors[i] = (factors[i] as number) * factor;
    }
    return value;
  }

  activate(value: Value, activation: Activation): Value {
    const layer = this.#open(value);
    if (layer?.kind !== 'conv' && layer?.kind !== 'depthwise' && layer?.kind !== 'elementwise')
      return this.#elementwise(value, { activation });
    layer.activation = activation;
    return value;
  }

  combine(operation: 'add' | 'sub' | 'mul', a: Value, b: Value): Value {
    const isSpread = isOnePixel(a.map) !== isOnePixel(b.map);
    const differ = a.map.size && b.map.size && String(a.map.size) !== String(b.map.size);
    if (a.map.channels !== b.map.channels || (differ && !isSpread) || String(a.shape) !== String(b.shape))
      refuse('this broadcast');
    if (isSpread && isOnePixel(a.map))
      return operation === 'sub' ? refuse('this broadcast') : this.combine(operation, b, a);

    // A residual joins the convolution that comes later, so that it is ready in time.
    const positionOf = ({ map }: Value): number => this.layers.indexOf(this.#writers.get(map) as Layer);
    const [earlier, later] = positionOf(a) < positionOf(b) ? [a, b] : [b, a];
    const layer = this.#open(later);
    if (operation !== 'add' || isSpread || layer?.kind !== 'conv' || layer.other)
      return this.#elementwise(a, { combine: operation, other: b.map });
    (layer as ConvLayer).other = earlier.map;
    return later;
  }
}
