// Chooses how each map is stored.
import type { FeatureMap } from '../../program/buffers';
import { hasHeads, type Kernel, readsOf } from '../../program/kernels';
import { partsOf } from '../kernels/copy';
import { BLOCK, type ConvLayer, type Layer, roundUp, type StoredMap } from '../layers';
import { chooseMethod, winogradTile } from './method';
import type { Dot } from './target';

const isConv = (layer: Layer): layer is ConvLayer => layer.kind === 'conv';

/** A depthwise window is unrolled, so a larger one runs as a grouped convolution. */
const LARGEST_DEPTHWISE = 15;

/** Copies of the kernels and their maps, into which the choices are written. */
export function withStoredMaps(kernels: Kernel[]): Kernel<StoredMap>[] {
  const copies = new Map<FeatureMap, StoredMap>();
  function stored(map: FeatureMap): StoredMap {
    if (!copies.has(map)) copies.set(map, { ...map, lanes: map.channels, border: 0 });
    return copies.get(map) as StoredMap;
  }
  return kernels.map((kernel) => {
    if (kernel.kind === 'reference') return kernel;
    const input = stored(kernel.input);
    if (kernel.kind === 'export') return { ...kernel, input };
    const [output, other, rest] = [
      stored(kernel.output),
      kernel.other && stored(kernel.other),
      kernel.rest?.map(stored),
    ];
    const maps = { input, output, other, rest: rest ?? [] };
    const isLarge = kernel.kind === 'depthwise' && Math.max(...kernel.window.size) > LARGEST_DEPTHWISE;
    return isLarge ? { ...kernel, ...maps, kind: 'conv' } : { ...kernel, ...maps };
  });
}

/** Gives the dot product for the layers that work in integers. */
export function chooseForms(layers: Layer[], results: StoredMap[], dots: Dot[]): Dot {
  const unbounded = layers.filter(isConv).filter(({ filters }) => !filters.sumsFitShorts);
  const largest = Math.max(0, ...unbounded.map((layer) => largestOf(layer) ?? 0));
  const dot = dots.find(({ largestWeight }) => largest <= largestWeight) as Dot;

  for (const layer of layers) {
    const { output: map } = layer;
    const readers = layers.filter((each) => readsOf(each).includes(map));
    const products = readers.filter(isConv).filter(({ input }) => input === map);
    const isResult = results.includes(map);

    // Winograd's floats beat products of shorts, but would move a static model's roundings.
    const isSlower = (product: ConvLayer): boolean =>
      dot.activations === 'int16' &&
      (layer.kind === 'quantise' || product.filters.largest === undefined) &&
      !!winogradTile(product);
    const isIntegral = (product: ConvLayer): boolean => largestOf(product) !== undefined && !isSlower(product);

    // Integers are for the matrix products. Other kernels read either form, but floats sooner, and those with heads only floats.
    const last = layer.epilogue.at(-1);
    const isForIntegers = !isResult && products.length > 0 && products.every(isIntegral);
    if (isForIntegers && last?.kind === 'round' && !readers.some(hasHeads)) {
      const zero = { uint8: last.zero, int8: last.zero - 128, int16: 0 }[dot.activations];
      map.integers = { type: dot.activations, scale: last.scale, zero };
    }
    const isForProducts = !isResult && readers.every((each) => isConv(each) && each.other !== map);
    if (isForIntegers && isForProducts && layer.kind === 'quantise')
      map.integers = { type: dot.activations, scale: 1, zero: 0 };

    const ends = layer.kind === 'copy' ? partsOf(layer).map(({ to, picks }) => to + roundUp(picks.length, 4)) : [];
    // These write whole vectors from any channel on.
    if (layer.kind === 'normalise') ends.push(map.channels - layer.length + roundUp(layer.length, 4));
    map.lanes = roundUp(Math.max(map.channels, ...ends), BLOCK);
    // A matrix product reads single words, so an image's few channels need no padding for it.
    if (layer.kind === 'import' && map.channels <= 4 && isForProducts) map.lanes = map.integers ? 4 : map.channels;
  }

  for (const layer of layers)
    if ('filters' in layer) layer.input.border = Math.max(layer.input.border, chooseMethod(layer));
  return dot;
}

/** The products of so many bytes cannot overflow a 32-bit sum. */
const DEEPEST = 2 ** 31 / (255 * 128);

/** A bound on the weights as they would be stored, if the layer can work in integers. See kernels/offsets.ts. */
function largestOf({
  filters: { largest, weights, zeros },
  input,
  groups,
  window: { size },
}: ConvLayer): number | undefined {
  const depth = (input.channels / groups) * size[0] * size[1];
  if (largest !== undefined) return depth < DEEPEST ? largest : undefined;
  return zeros && /int8$/.test(String(weights.type)) && groups === 1 && 2 * depth < DEEPEST ? 128 : undefined;
}
