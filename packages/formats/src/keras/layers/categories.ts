import * as g from '@inferloom/graph/build';
import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import { type Call, firstInput, inputOf, type Translator, type Translators, typeNamed } from './call';

const ENCODINGS = ['multi_hot', 'one_hot', 'count'] as const;

/** The encoding replaces a last axis of length 1. */
function encode(ids: Value, depth: number, mode: (typeof ENCODINGS)[number], { options }: Call): Value {
  options.off('sparse');
  if (depth < 1) invalid(`it has ${depth} categories`);
  const isAlone = ids.shape.length > 1 && ids.shape.at(-1) === 1;
  const rows = mode !== 'one_hot' ? g.ofRank(ids, 2) : isAlone ? ids : g.unsqueeze(ids, [-1]);
  return g.bincount(rows, g.scalar('int64', depth), mode === 'multi_hot');
}

const categoryEncoding: Translator = (call) => {
  const { options } = call;
  return encode(firstInput(call), options.integer('num_tokens'), options.choice('output_mode', ENCODINGS), call);
};

const discretisation: Translator = (call) => {
  const { options, savedBy } = call;
  options.ignore('num_bins', 'epsilon');
  const bounds = options.get('bin_boundaries') ?? unsupported('a set of bins that Keras 2 has adapted');
  if (!Array.isArray(bounds) || bounds.some((each) => typeof each !== 'number')) invalid('its bins are not numbers');
  const [ids, mode] = [g.bucketize(inputOf(call), bounds), options.choice('output_mode', ['int', ...ENCODINGS])];
  if (mode !== 'int') return encode(ids, bounds.length + 1, mode, call);
  options.off('sparse');
  return g.cast(ids, savedBy.major < 3 ? typeNamed(options.get('dtype')) : 'int32');
};

export const CATEGORIES: Translators = { CategoryEncoding: categoryEncoding, Discretization: discretisation };
