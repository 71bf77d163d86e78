import { bincount, bucketize } from '@inferloom/graph/build/categories';
import { cast } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { unsqueeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { scalar } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { type Call, inputOf, kerasTensorOf, type Translator, type Translators, typeNamed } from './call';

const ENCODINGS = ['multi_hot', 'one_hot', 'count'] as const;

/** A last axis of 1 holds one id, and gives way to the encoding. */
function encode(ids: Value, depth: number, mode: (typeof ENCODINGS)[number], { options }: Call): Value {
  options.off('sparse');
  if (depth < 1) invalid(`it has ${depth} categories`);
  const isAlone = ids.shape.length > 1 && ids.shape.at(-1) === 1;
  const rows = mode !== 'one_hot' ? ofRank(ids, 2) : isAlone ? ids : unsqueeze(ids, [-1]);
  return bincount(rows, scalar('int64', depth), mode === 'multi_hot');
}

const categoryEncoding: Translator = (call) => {
  const { options, inputs } = call;
  return encode(
    kerasTensorOf(inputs[0]).value,
    options.integer('num_tokens'),
    options.choice('output_mode', ENCODINGS),
    call,
  );
};

const discretisation: Translator = (call) => {
  const { options, savedBy } = call;
  options.ignore('num_bins', 'epsilon');
  const bounds = options.get('bin_boundaries') ?? unsupported('a set of bins that Keras 2 has adapted');
  if (!Array.isArray(bounds) || bounds.some((each) => typeof each !== 'number')) invalid('its bins are not numbers');
  const [ids, mode] = [bucketize(inputOf(call), bounds), options.choice('output_mode', ['int', ...ENCODINGS])];
  if (mode !== 'int') return encode(ids, bounds.length + 1, mode, call);
  options.off('sparse');
  return cast(ids, savedBy.major < 3 ? typeNamed(options.get('dtype')) : 'int32');
};

export const CATEGORIES: Translators = { CategoryEncoding: categoryEncoding, Discretization: discretisation };
