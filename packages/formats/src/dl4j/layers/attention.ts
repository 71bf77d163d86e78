import { softmax } from '@inferloom/graph/build/activations';
import { divide } from '@inferloom/graph/build/elementwise';
import { lengthOf, ofRank } from '@inferloom/graph/build/known';
import { matMul, swapLast } from '@inferloom/graph/build/matmul';
import { reshape, unsqueeze } from '@inferloom/graph/build/reshape';
import type { Value } from '@inferloom/graph/build/value';
import { invalid } from '@inferloom/graph/errors';
import { anyOfRank, type Context, channels, type LayerTranslators } from './kind';

type Three = [queries: Value, keys: Value, values: Value];

/** Each ends in [features, time]. */
function attend([queries, keys, values]: Three, features: number): Value {
  const scores = divide(matMul(swapLast(queries), keys), Math.sqrt(features));
  return matMul(values, swapLast(softmax(scores)));
}

/** `widths` are the keys under which the sizes of the three are stored. */
function attention(three: Three, { settings, parameters }: Context, widths: string[]): Value {
  for (const each of three) ofRank(each, 3);
  if (!settings.flag('projectInput')) return attend(three, settings.count(widths[1] as string));
  const [heads, size] = [settings.count('nHeads'), settings.count('headSize')];
  const projected = three.map((each, index) =>
    matMul(parameters.take(heads, size, settings.count(widths[index] as string)), unsqueeze(each, [1])),
  );
  const attended = attend(projected as Three, size);
  const joined = reshape(attended, [0, heads * lengthOf(attended, 2), -1]);
  return matMul(swapLast(parameters.take(heads * size, settings.count('nOut'))), joined);
}

const OWN = ['nIn', 'nIn', 'nIn'];

export const ATTENTION: LayerTranslators = {
  SelfAttentionLayer: {
    inputShapes: channels(3, ''),
    build: (context) => attention([context.x, context.x, context.x], context, OWN),
  },
  LearnedSelfAttentionLayer: {
    inputShapes: channels(3, ''),
    build(context) {
      const { x, settings, parameters } = context;
      return attention([parameters.take(1, settings.count('nIn'), settings.count('nQueries')), x, x], context, OWN);
    },
  },
  AttentionVertex: {
    inputShapes: () => [anyOfRank(3)],
    build(context) {
      if (context.inputs.length !== 3) invalid('it needs queries, keys and values');
      return attention(context.inputs as Three, context, ['nInQueries', 'nInKeys', 'nInValues']);
    },
  },
};
