import { readSentenceModules } from '../../metadata/sentence-modules';
import type { Architecture, Checkpoint, Usage } from '../architecture';
import { relu, tanh } from '../blocks/activations';
import { denseOnRows } from '../blocks/dense';
import { addEmbedding, addLogits, checkHead, classifies } from '../blocks/heads';
import type { Network } from '../blocks/network';
import { toRows } from '../blocks/pooling';
import { type BertConfig, RENAMES, readBertConfig } from './config';
import { encode } from './encoder';
import { pool, readLayers } from './sentence';

/** The heads of other tasks, and of pretraining. */
const OTHER_HEADS = /^(pooler|cls|lm_head|vocab_\w+|pre_classifier|classifier|qa_outputs)\./;

/** A sequence classifier's first dense layer, its activation, and its last layer. */
const CLASSIFIERS = {
  bert: ['pooler.dense', tanh, 'classifier'],
  distilbert: ['pre_classifier', relu, 'classifier'],
  roberta: ['classifier.dense', tanh, 'classifier.out_proj'],
  mpnet: ['classifier.dense', tanh, 'classifier.out_proj'],
} as const;

/** BERT and its variants, as a sequence classifier, a sentence embedder or a plain encoder. */
export async function readBert(checkpoint: Checkpoint): Promise<Architecture> {
  const config = readBertConfig(checkpoint);
  const modules = await readSentenceModules(checkpoint.files);
  if (!modules) checkHead(checkpoint, /Model$|For(SequenceClassification|MaskedLM|PreTraining)$/);
  const layers = modules ? await readLayers(checkpoint.files, modules) : [];
  return {
    renames: RENAMES,
    unused: OTHER_HEADS,
    async build(network) {
      if (!modules && classifies(network, checkpoint, CLASSIFIERS[config.variant][2]))
        return addClassifier(network, config, checkpoint);
      if (!modules && !checkpoint.embed) {
        const { name, width } = encode(network, config, false).tokens;
        network.output('last_hidden_state', name, ['batch', 'tokens', width]);
        return {};
      }
      // sentence-transformers takes the mean of an encoder that names no pooling.
      const modes = modules?.pooling ?? ['mean'];
      const isFirstOnly = String(modes) === 'cls';
      const encoded = encode(network, config, isFirstOnly);
      let rows = isFirstOnly ? toRows(network, encoded.tokens) : pool(network, encoded, modes);
      for (const layer of layers) rows = await layer(network, rows);
      return addEmbedding(network, rows);
    },
  };
}

function addClassifier(network: Network, config: BertConfig, checkpoint: Checkpoint): Usage {
  const [first, activation, last] = CLASSIFIERS[config.variant];
  const rows = toRows(network, encode(network, config, true).tokens);
  const usage = addLogits(network, activation(network, denseOnRows(network, rows, first)), checkpoint, last);
  // transformers leaves its two default labels out of a config.
  const isDefault =
    !usage.labels && (checkpoint.config.num_labels ?? 2) === 2 && usage.postprocessing?.activation === 'softmax';
  return isDefault ? { ...usage, labels: ['LABEL_0', 'LABEL_1'] } : usage;
}
