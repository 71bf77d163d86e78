import { isRecord } from '@inferloom/core';
import { invalid, unsupported, type Value, within } from '@inferloom/graph/build';
import { upgradeOptions } from './keras1';
import { mapTree, refFrom, Slice } from './python-json';

/** One use of a layer in a functional model. Its tensors are `TensorRef`s. */
export interface Arguments {
  positional: unknown[];
  named: Record<string, unknown>;
}

/** A layer, an operation or a whole model. */
export interface Layer {
  /** Its class. An operation's starts with `ops.` or `tf.`, and one from outside Keras with its module. */
  type: string;
  name: string;
  options: Record<string, unknown>;
  /** A model's layers, or those that a wrapper holds. */
  children: Layer[];
  calls: Arguments[];
  /** Its own, in the order that Keras makes them. */
  weights: Value[];
  /** The class that names its weights in a .keras file. */
  savedAs: string;
}

/** What differs with the Keras that wrote a file. */
export interface KerasVersion {
  major: number;
  minor: number;
  backend?: string;
  /** It resized as TensorFlow 1 does. */
  hasCornerPixels: boolean;
  /** Keras 3.16 drops the mask after a recurrent layer, and its models were trained that way. */
  losesMasks: boolean;
}

/** Whether a release of Keras 3, or a later one, wrote the file. */
export const isSince3 = ({ major, minor }: KerasVersion, release: number): boolean =>
  major > 3 || (major === 3 && minor >= release);

export const isModel = ({ type }: Layer): boolean => type === 'Sequential' || type === 'Functional';
export const everyLayer = (layer: Layer): Layer[] => [layer, ...layer.children.flatMap(everyLayer)];

const MAX_NESTING = 16;
/** Keras 3's layers whose configs leave that option out. */
const WITHOUT_TRAINABLE = /^(InputLayer|Sequential|SpatialDropout\dD|Discretization|HashedCrossing|Pipeline)$/;

const recordOf = (json: unknown, what: string): Record<string, unknown> =>
  isRecord(json) ? json : invalid(`${what} is missing`);
const listOf = (json: unknown, what: string): unknown[] => (Array.isArray(json) ? json : invalid(`${what} is missing`));

/** Keras 2 gives each input as [layer, call, output, named arguments], and a constant in the same form. */
function oldArguments(node: unknown): Arguments {
  let named = {};
  const first = mapTree(node, (part) => {
    if (!Array.isArray(part) || typeof part[0] !== 'string') return undefined;
    named = { ...named, ...(mapTree(part[3], oldArgument) as object) };
    return part[0] === '_CONSTANT_VALUE' ? part[2] : refFrom(part);
  });
  return { positional: [first], named };
}

function oldArgument(part: unknown): unknown {
  if (!isRecord(part) || !('start' in part && 'stop' in part)) return refFrom(part);
  return new Slice(mapTree([part.start, part.stop, part.step], refFrom) as unknown[]);
}

function argumentsOf(node: unknown): Arguments {
  if (!isRecord(node) || !Array.isArray(node.args)) return oldArguments(node);
  return { positional: node.args, named: isRecord(node.kwargs) ? node.kwargs : {} };
}

function typeOf(entry: Record<string, unknown>, options: Record<string, unknown>, { major }: KerasVersion): string {
  const { class_name: name, module } = entry;
  if (typeof name !== 'string') return invalid('a layer has no class');
  if (typeof module === 'string' && !/^(tf_)?keras(\.|$)/.test(module)) return `${module}.${name}`;
  if (name === 'TFOpLambda' || name === 'SlicingOpLambda') return `tf.${options.function}`;
  if (name === 'Model' || name === 'Functional') return 'Functional';
  // An .h5 does not say whether "Add" is the layer or the operation, but only layers can be trained.
  const isLayer = major < 3 || module === 'keras.layers' || 'trainable' in options || WITHOUT_TRAINABLE.test(name);
  return isLayer ? name : `ops.${name}`;
}

export function parseLayer(json: unknown, savedBy: KerasVersion, depth = 0): Layer {
  if (depth > MAX_NESTING) unsupported(`a layer inside more than ${MAX_NESTING} others`);
  const entry = recordOf(json, 'a layer');
  // Until Keras 2.2.3 a sequential model was a bare list.
  const given = Array.isArray(entry.config) ? { layers: entry.config } : recordOf(entry.config, "a layer's config");
  let type = typeOf(entry, given, savedBy);
  let options = savedBy.major < 2 ? upgradeOptions(type, given) : given;
  const cell = type === 'RNN' ? parseLayer(options.cell, savedBy, depth + 1) : undefined;
  if (cell) {
    type = /^(LSTM|GRU|SimpleRNN)Cell$/.test(cell.type) ? cell.type.replace('Cell', '') : cell.type;
    const { cell: _, ...own } = options;
    options = { ...cell.options, ...own };
  }
  const name = String(entry.name ?? options.name ?? 'model');
  const calls = Array.isArray(entry.inbound_nodes) ? entry.inbound_nodes.map(argumentsOf) : [];
  const savedAs = type === 'Functional' ? type : String(entry.class_name);
  const layer: Layer = { type, name, options, children: [], calls, weights: [], savedAs };
  const parse = (): Layer[] => childrenOf(layer).map((child) => parseLayer(child, savedBy, depth + 1));
  return { ...layer, children: depth > 0 ? within(`the ${type} "${name}"`, parse) : parse() };
}

function childrenOf(layer: Layer): unknown[] {
  const { type, options } = layer;
  if (isModel(layer)) return listOf(options.layers, 'the list of layers');
  if (type === 'TimeDistributed') return [options.layer];
  // An activation may be a layer, such as LeakyReLU.
  if (isRecord(options.activation) && isRecord(options.activation.config)) return [options.activation];
  if (type !== 'Bidirectional') return [];
  const forward = recordOf(options.layer, 'its layer');
  const config = recordOf(forward.config, "its layer's config");
  return [forward, options.backward_layer ?? { ...forward, config: { ...config, go_backwards: !config.go_backwards } }];
}
