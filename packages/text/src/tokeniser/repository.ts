// The tokeniser that transformers loads from a repository's files.
import { failure, mapValues, type TextSettings } from '@inferloom/core';
import {
  type AddedToken,
  BERT_TOKENS,
  type Component,
  type Description,
  describeBpe,
  describeWordPiece,
  ROBERTA_TOKENS,
  type SpecialTokens,
} from './description';
import { Tokeniser } from './tokeniser';

type Files = TextSettings['tokeniser'];

/** A tokenizer_config.json. */
interface Config extends Partial<Record<`${string}_token`, string | AddedToken | null>> {
  tokenizer_class?: string;
  do_lower_case?: boolean;
  strip_accents?: boolean | null;
  tokenize_chinese_chars?: boolean;
  add_prefix_space?: boolean;
  truncation_side?: string;
  added_tokens_decoder?: Record<string, AddedToken>;
}

/** Other classes keep a vocab.txt too, but split words in their own way. */
const BUILT_FROM_VOCABULARY = /^(|Distil|Mobile|Squeeze|Conv)Bert|^(Electra|MPNet|Roberta|Bart)/;

export function repositoryTokeniser(files: Files): Tokeniser {
  const read = (name: string) => JSON.parse(files[name] ?? '{}');
  const config: Config = { ...read('special_tokens_map.json'), ...read('tokenizer_config.json') };
  const description: Description = files['tokenizer.json'] ? read('tokenizer.json') : fromVocabulary(files, config);

  const added: AddedToken[] = [
    ...Object.entries(config.added_tokens_decoder ?? {}).map(([id, token]) => ({ ...token, id: Number(id) })),
    ...Object.entries<number>(read('added_tokens.json')).map(([content, id]) => ({ content, id })),
  ];
  const known = new Set(description.added_tokens.map(({ content }) => content));
  for (const token of added)
    if (!known.has(token.content) && known.add(token.content)) description.added_tokens.push(token);

  applyConfig(description, config);
  return new Tokeniser(description, {
    padToken: tokenOf(config, 'pad'),
    cutsLeft: config.truncation_side === 'left',
    isSentencePiece: isSiglip(config),
  });
}

const isSiglip = (config: Config): boolean => config.tokenizer_class === 'SiglipTokenizer';

function tokenOf(config: Config, role: string): string | undefined {
  const token = config[`${role}_token`];
  return typeof token === 'string' ? token : token?.content;
}

function fromVocabulary(files: Files, config: Config): Description {
  const name = config.tokenizer_class?.replace(/Tokenizer(Fast)?$/, '');
  if (name && name.replace(BUILT_FROM_VOCABULARY, '') !== '') {
    const remedy = 'Use a repository that has a tokenizer.json.';
    throw failure('unsupported-model', `It is a ${config.tokenizer_class}, whose vocabulary is not read.`, remedy);
  }
  const tokensOr = (usual: SpecialTokens) =>
    mapValues(usual, (token, role) => tokenOf(config, role) ?? token) as SpecialTokens;
  const words = files['vocab.txt'];
  if (words === undefined)
    return describeBpe(files['vocab.json'] ?? '', files['merges.txt'] ?? '', tokensOr(ROBERTA_TOKENS));
  const usual = name === 'MPNet' ? { ...ROBERTA_TOKENS, unk: BERT_TOKENS.unk } : BERT_TOKENS;
  return describeWordPiece(words, tokensOr(usual), true);
}

/** Where the config and tokenizer.json disagree, transformers follows the config. */
function applyConfig(description: Description, config: Config): void {
  const { normalizer, pre_tokenizer: splitter } = description;
  const override = (component: Component, settings: Record<string, unknown>): void => {
    for (const [name, value] of Object.entries(settings)) if (value !== undefined) component[name] = value;
  };
  const { do_lower_case: lowercase, tokenize_chinese_chars, strip_accents, add_prefix_space } = config;
  const name = config.tokenizer_class ?? '';
  // This class takes its file as it is.
  if (/^(PreTrainedTokenizerFast|TokenizersBackend)$/.test(name)) return;
  if (normalizer?.type === 'BertNormalizer')
    override(normalizer, { lowercase, strip_accents, handle_chinese_chars: tokenize_chinese_chars });
  if (splitter?.type === 'ByteLevel') override(splitter, { add_prefix_space });
  if (/^(XLMRoberta|Camembert)Tokenizer/.test(name)) {
    // Many of their files lack the split at spaces, and so would make a token of a last space or line end.
    const scheme = add_prefix_space === false ? 'never' : 'always';
    const marker = { type: 'Metaspace', replacement: '▁', prepend_scheme: scheme };
    description.pre_tokenizer = { type: 'Sequence', pretokenizers: [{ type: 'WhitespaceSplit' }, marker] };
  }
  if (isSiglip(config)) {
    // Unlike its tokenizer.json, it drops all ASCII punctuation, and leaves no space at the end.
    const dropRest = { type: 'Replace', pattern: { Regex: '[/<>]' }, content: '' };
    const normalizers = [{ type: 'Lowercase' }, dropRest, normalizer, { type: 'Strip', strip_right: true }];
    description.normalizer = { type: 'Sequence', normalizers };
  }
}
