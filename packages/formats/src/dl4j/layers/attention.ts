import * as g from '@inferloom/graph/build';
import { invalid, type Value } from '@inferloom/graph/build';
import { anyOfRank, type Context, channels, type LayerTranslators } from './translator';

type Three = [queries: Value, keys: Value, values: Value];

/** Each ends in [features, time]. */
function attend([queries, keys, values]: Three, features: number): Value {
  const scores = g.divide(g.matMul(g.swapLast(queries), keys), Math.sqrt(features));
  return g.matMul(values, g.swapLast(g.softmax(scores)));
}

/** `widths` are the keys under which the sizes of the three are stored. */
function attention(three: Three, { settings, parameters }: Context, widths: string[]): Value {
  for (const each of three) g.ofRank(each, 3);
  if (!settings.flag('projectInput')) return attend(three, settings.count(widths[1] as string));
  const [heads, size] = [settings.count('nHeads'), settings.count('headSize')];
  const projected = three.map((each, index) =>
    g.matMul(parameters.take(heads, size, settings.count(widths[index] as string)), g.unsqueeze(each, [1])),
  );
  const attended = attend(projected as Three, size);
  const joined = g.reshape(attended, [0, heads * g.lengthOf(attended, 2), -1]);
  return g.matMul(g.swapLast(parameters.take(heads * size, settings.count('nOut'))), joined);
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
