// A tokenizer.json, and the one that transformers makes of a bare vocabulary.
import { failure } from '@inferloom/core';

export interface Component {
  type: string;
  [setting: string]: unknown;
}

export interface AddedToken {
  id?: number;
  content: string;
  special?: boolean;
  normalized?: boolean;
}

/** The parts of a tokenizer.json that are read or written here. */
export interface Description {
  added_tokens: AddedToken[];
  normalizer: Component | null;
  pre_tokenizer: Component | null;
  model: Component;
  post_processor: Component | null;
  decoder: null;
  truncation?: { max_length?: number } | null;
  padding?: { pad_id?: number } | null;
}

export type SpecialTokens = Record<'pad' | 'unk' | 'cls' | 'sep' | 'mask', string>;

export const BERT_TOKENS: SpecialTokens = { pad: '[PAD]', unk: '[UNK]', cls: '[CLS]', sep: '[SEP]', mask: '[MASK]' };
export const ROBERTA_TOKENS: SpecialTokens = { pad: '<pad>', unk: '<unk>', cls: '<s>', sep: '</s>', mask: '<mask>' };

/** `text` is that of a tokenizer.json or a vocab.txt, with no config beside it. */
export function describeFile(text: string, lowerCase: boolean | undefined, addsSpecials: boolean): Description {
  if (/^\s*\{\s*"/.test(text)) return JSON.parse(text);
  // A model that was trained on lower-case text has no use for a capitalised token.
  return describeWordPiece(text, BERT_TOKENS, lowerCase ?? !/^[A-Z][a-z]/m.test(text), addsSpecials);
}

/** BERT's tokeniser with this vocab.txt. A token's id is its line. */
export function describeWordPiece(
  text: string,
  tokens: SpecialTokens,
  lowercase: boolean,
  addsSpecials = true,
): Description {
  const vocab = new Map(text.split(/\r\n?|\n/).map((token, id) => [token.trimEnd(), id]));
  vocab.delete('');
  const { unk, cls, sep } = tokens;
  const missing = [unk, ...(addsSpecials ? [cls, sep] : [])].find((token) => !vocab.has(token));
  if (missing) {
    const remedy = 'Name a tokenizer.json, or a WordPiece vocab.txt with one token a line.';
    throw failure('invalid-model', `It has no line ${missing}.`, remedy);
  }
  return {
    added_tokens: specialsIn(vocab, tokens),
    normalizer: { type: 'BertNormalizer', clean_text: true, handle_chinese_chars: true, lowercase },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    model: { type: 'WordPiece', unk_token: unk, continuing_subword_prefix: '##', vocab: Object.fromEntries(vocab) },
    // MPNet has BERT's vocabulary with RoBERTa's special tokens.
    post_processor: { type: cls === '<s>' ? 'RobertaProcessing' : 'BertProcessing', cls: [cls], sep: [sep] },
    decoder: null,
  };
}

/** RoBERTa's tokeniser with this vocab.json and merges.txt. */
export function describeBpe(vocabulary: string, merges: string, tokens: SpecialTokens): Description {
  const vocab: Record<string, number> = JSON.parse(vocabulary);
  const pairs = merges.split(/\r?\n/).filter((line) => line !== '' && !line.startsWith('#version'));
  return {
    added_tokens: specialsIn(new Map(Object.entries(vocab)), tokens),
    normalizer: null,
    pre_tokenizer: { type: 'ByteLevel' },
    model: { type: 'BPE', vocab, merges: pairs },
    post_processor: { type: 'RobertaProcessing', cls: [tokens.cls], sep: [tokens.sep] },
    decoder: null,
  };
}

function specialsIn(vocab: Map<string, number>, tokens: SpecialTokens): AddedToken[] {
  return Object.values(tokens)
    .filter((content) => vocab.has(content))
    .map((content) => ({ id: vocab.get(content), content, special: true }));
}
