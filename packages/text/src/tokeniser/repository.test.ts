import { expect, test } from 'vitest';
import { repositoryTokeniser } from './repository';

/** As transformers 4 saves a tuned XLM-RoBERTa's tokeniser, with no split at spaces. */
const UNIGRAM = {
  added_tokens: [],
  normalizer: null,
  pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always' },
  model: {
    type: 'Unigram',
    unk_id: 3,
    vocab: ['<s>', '<pad>', '</s>', '<unk>', '▁', '▁a', '▁b'].map((token) => [token, -1]),
  },
  post_processor: { type: 'RobertaProcessing', cls: ['<s>', 0], sep: ['</s>', 2] },
  decoder: null,
};

// The ids are those of AutoTokenizer in transformers 5.17.
test.for([
  ['XLMRobertaTokenizer', [0, 5, 6, 2]],
  ['PreTrainedTokenizerFast', [0, 5, 4, 6, 4, 2]],
])('%s splits at spaces as in transformers', ([name, ids]) => {
  const tokeniser = repositoryTokeniser({
    'tokenizer.json': JSON.stringify(UNIGRAM),
    'tokenizer_config.json': JSON.stringify({ tokenizer_class: name }),
  });
  expect(tokeniser.encode('a  b ', undefined, 10).ids).toEqual(ids);
});
