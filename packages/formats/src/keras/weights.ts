import { count, invalid, type Value } from '@inferloom/graph/build';
import { isModel, type KerasVersion, type Layer } from './config';
import type { Hdf5 } from './hdf5';
import { joinGates, partsOfWeight } from './keras1';

/** How many weights a layer has of its own: those that training sets, then the others. */
function countsOf({ type, options }: Layer): [number, number] {
  const has = (name: string, fallback = true): number => Number(Boolean(options[name] ?? fallback));
  if (/^(Dense|(Depthwise)?Conv\dD(Transpose)?)$/.test(type)) return [1 + has('use_bias'), 0];
  if (/^(SeparableConv\dD|LSTM|GRU|SimpleRNN)$/.test(type)) return [2 + has('use_bias'), 0];
  if (/^(Batch|Layer|Group)Normalization$/.test(type)) return [has('scale') + has('center'), type[0] === 'B' ? 2 : 0];
  if (/^(Embedding|PReLU|RMSNormalization)$/.test(type)) return [1, 0];
  if (type === 'EinsumDense') return [1 + has('bias_axes', false), 0];
  if (type === 'MultiHeadAttention') return [4 + 4 * has('use_bias'), 0];
  if (type === 'Attention') return [has('use_scale', false) + Number(options.score_mode === 'concat'), 0];
  if (type === 'AdditiveAttention') return [has('use_scale'), 0];
  return [0, type === 'Normalization' && (options.mean ?? null) === null ? 3 : 0];
}

/** The place of one weight. */
interface Slot {
  layer: Layer;
  index: number;
}

/** An .h5 lists what could be trained before the rest, even across the layers of a nested model. */
function slotsOf(layer: Layer, savedBy: KerasVersion, gates: boolean): { trained: Slot[]; fixed: Slot[]; all: Slot[] } {
  const [first, second] = countsOf(layer);
  const trainable = first * (gates ? partsOfWeight(layer.type) : 1);
  const own = count(trainable + second).map((index) => ({ layer, index }));
  const inner = layer.children.map((child) => slotsOf(child, savedBy, gates));
  const trained = [...own.slice(0, trainable), ...inner.flatMap((each) => each.trained)];
  const fixed = [...own.slice(trainable), ...inner.flatMap((each) => each.fixed)];
  const all = [...own, ...inner.flatMap((each) => each.all)];
  if (layer.options.trainable !== false) return { trained, fixed, all };
  return { trained: [], fixed: savedBy.major >= 3 ? all : [...trained, ...fixed], all };
}

function miscounted({ type, name }: Layer, stored: number, wanted: number): never {
  return invalid(`the ${type} "${name}" needs ${wanted} weights, but the file has ${stored} for it`);
}

/** jsfive reads a name that h5py was given as bytes in this way. */
const asLatin = (name: string): string => new TextDecoder('latin1').decode(new TextEncoder().encode(name));

/** Gives each layer its weights from an .h5, which has a group for each layer of the outermost model. */
export function takeH5Weights(model: Layer, file: Hdf5, savedBy: KerasVersion): void {
  const top = file.group(file.root, 'model_weights') ?? invalid('it has no weights');
  for (const layer of model.children) {
    const group = countsOf(layer).some(Boolean) || layer.children.length > 0 ? file.group(top, layer.name) : undefined;
    const names = group ? file.texts(group, 'weight_names') : [];
    const found = [...(group ? file.datasets(group) : [])];
    const stored = new Map([...found.map(([path, read]) => [asLatin(path), read] as const), ...found]);
    const [joined, apart] = [false, savedBy.major < 2].map((gates) => {
      const { trained, fixed } = slotsOf(layer, savedBy, gates);
      return [...trained, ...fixed];
    }) as [Slot[], Slot[]];
    const slots = apart.length === names.length ? apart : joined;
    if (slots.length !== names.length) miscounted(layer, names.length, slots.length);
    for (const [at, { layer: owner, index }] of slots.entries())
      owner.weights[index] = stored.get(names[at] as string)?.() ?? invalid(`the weight "${names[at]}" is missing`);
    for (const owner of new Set(slots.map((slot) => slot.layer))) owner.weights = joinGates(owner.type, owner.weights);
  }
}

const snakeCase = (name: string): string =>
  name
    .replace(/(.)([A-Z][a-z]+)/g, '$1_$2')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase();

/** Where below a layer's own group its weights are, in order. Keras 2 starts attention's with an underscore. */
const PARTS = [
  '',
  'cell/',
  ...['query', 'key', 'value', 'output'].flatMap((part) => [`${part}_dense/`, `_${part}_dense/`]),
];

/** A model's layers are numbered by class, whatever their names. */
function folderNames(layer: Layer): string[] {
  if (layer.type === 'Bidirectional') return ['forward_layer', 'backward_layer'];
  if (!isModel(layer)) return [layer.type === 'TimeDistributed' ? 'layer' : 'activation'];
  const seen = new Map<string, number>();
  return layer.children.map(({ type, savedAs }) => {
    const stem = type.startsWith('ops.') ? type : snakeCase(savedAs);
    const number = seen.get(stem) ?? 0;
    seen.set(stem, number + 1);
    return `layers/${stem}${number ? `_${number}` : ''}`;
  });
}

/** Gives each layer its weights from the `model.weights.h5` of a .keras file. */
export function takeArchiveWeights(model: Layer, file: Hdf5): void {
  const stored = file.datasets(file.root, /^(optimizer|metrics)/);
  /** A layer that several nested models share is stored where Keras first meets it. */
  const met = new Map<string, Value[]>();
  function take(layer: Layer, path: string): void {
    const wanted = countsOf(layer).reduce((sum, each) => sum + each);
    for (const part of wanted > 0 ? PARTS : [])
      for (let index = 0; stored.has(`${path}${part}vars/${index}`); index++)
        layer.weights.push(stored.get(`${path}${part}vars/${index}`)?.() as Value);
    const identity = `${layer.type} ${layer.name}`;
    if (layer.weights.length === 0 && wanted > 0) layer.weights = met.get(identity) ?? [];
    if (layer.weights.length !== wanted) miscounted(layer, layer.weights.length, wanted);
    met.set(identity, layer.weights);
    const folders = folderNames(layer);
    for (const [index, child] of layer.children.entries()) take(child, `${path}${folders[index]}/`);
  }
  take(model, '');
}
