import { Tokenizer } from '@huggingface/tokenizers';
import { failure } from '@inferloom/core';

/** The parts of a tokenizer.json that the library leaves to its caller. */
interface Description {
  normalizer?: { type: string; lowercase?: boolean; handle_chinese_chars?: boolean } | null;
  post_processor?: { type: string } | null;
  truncation?: { max_length?: number } | null;
  padding?: { pad_id?: number } | null;
}

export interface Encoded {
  ids: number[];
  types: number[];
}

const SPECIAL_TOKENS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]'];
const RARE_IDEOGRAPHS = /[\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;

export class Tokeniser {
  readonly padId: number;
  readonly maxLength: number | undefined;
  readonly #library: Tokenizer;
  readonly #normaliser: Description['normalizer'];
  readonly #addsSpecials: boolean;
  readonly #hasSegments: boolean;

  /** `text` is that of a tokenizer.json or a vocab.txt. */
  constructor(text: string, { lowerCase, specialTokens }: { lowerCase?: boolean; specialTokens: boolean }) {
    const isJson = /^\s*\{\s*"/.test(text);
    const description: Description = isJson ? JSON.parse(text) : describeWordPiece(text, lowerCase, specialTokens);
    this.#library = new Tokenizer(description, {});
    this.#normaliser = description.normalizer;
    this.#addsSpecials = specialTokens;
    // The library numbers RoBERTa's second text 1, for which the model has no embedding.
    this.#hasSegments = description.post_processor?.type !== 'RobertaProcessing';
    this.maxLength = description.truncation?.max_length;
    this.padId = description.padding?.pad_id ?? this.#idOf('[PAD]') ?? this.#idOf('<pad>') ?? 0;
  }

  /** How many tokens it adds to a text, or to a pair. */
  countSpecials(isPair: boolean): number {
    return this.#join([], isPair ? [] : null).ids.length;
  }

  /** Cuts the texts to `budget` tokens between them, and then adds the special ones. */
  encode(text: string, pair: string | undefined, budget: number): Encoded {
    const first = this.#split(text);
    if (pair === undefined) return this.#join(first.slice(0, budget), null);
    const second = this.#split(pair);
    // The longer text is cut first, down to half of the budget. An odd token goes to the one that was longer.
    const half = first.length > second.length ? Math.ceil(budget / 2) : Math.floor(budget / 2);
    const kept = Math.min(first.length, Math.max(half, budget - second.length));
    return this.#join(first.slice(0, kept), second.slice(0, budget - kept));
  }

  #split(given: string): string[] {
    const { type, lowercase, handle_chinese_chars } = this.#normaliser ?? {};
    let text = given;
    // Here the library departs from the Rust original: it misses ideographs past U+FFFF, and writes a final sigma.
    if (type === 'BertNormalizer' && handle_chinese_chars) text = text.replace(RARE_IDEOGRAPHS, ' $& ');
    if (type === 'BertNormalizer' && lowercase) text = text.replaceAll('Σ', 'σ');
    return this.#library.tokenize(text, { add_special_tokens: false });
  }

  #join(first: string[], second: string[] | null): Encoded {
    const { post_processor: finish, model } = this.#library;
    const joined = finish?.post_process(first, second, this.#addsSpecials);
    const tokens = joined?.tokens ?? [...first, ...(second ?? [])];
    return {
      ids: tokens.map((token: string) => this.#idOf(token) ?? model?.unk_token_id ?? 0),
      types: (this.#hasSegments && joined?.token_type_ids) || [],
    };
  }

  #idOf(token: string): number | undefined {
    return this.#library.token_to_id(token);
  }
}

/** The tokenizer.json that BERT has with this vocabulary. A token's id is its line. */
function describeWordPiece(text: string, lowerCase: boolean | undefined, addsSpecials: boolean): Description {
  const vocab = new Map(text.split(/\r\n?|\n/).map((token, id) => [token.trimEnd(), id]));
  vocab.delete('');
  const missing = ['[UNK]', ...(addsSpecials ? ['[CLS]', '[SEP]'] : [])].find((token) => !vocab.has(token));
  if (missing) {
    const remedy = 'Name a tokenizer.json, or a WordPiece vocab.txt with one token a line.';
    throw failure('invalid-model', `It has no line ${missing}.`, remedy);
  }
  // A model that was trained on lower-case text has no use for such a token.
  const lowercase = lowerCase ?? !/^[A-Z][a-z]/m.test(text);
  const special = (id: string, type_id: number) => ({ SpecialToken: { id, type_id } });
  const single = [special('[CLS]', 0), { Sequence: { id: 'A', type_id: 0 } }, special('[SEP]', 0)];
  const pair = [...single, { Sequence: { id: 'B', type_id: 1 } }, special('[SEP]', 1)];
  const description = {
    added_tokens: SPECIAL_TOKENS.filter((content) => vocab.has(content)).map((content) => ({
      id: vocab.get(content),
      content,
      special: true,
      normalized: false,
    })),
    normalizer: { type: 'BertNormalizer', clean_text: true, handle_chinese_chars: true, lowercase },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', vocab: Object.fromEntries(vocab) },
    post_processor: { type: 'TemplateProcessing', single, pair },
    decoder: null,
  };
  return description;
}
