import { Tokenizer } from '@huggingface/tokenizers';
import { byGrapheme, byLongestMatch } from './character-map';
import type { Description } from './description';

export interface Encoded {
  ids: number[];
  types: number[];
}

interface Settings {
  specialTokens?: boolean;
  padToken?: string;
  /** A text that is too long loses its start, and not its end. */
  cutsLeft?: boolean;
  /** In Python it runs on SentencePiece, and not on Hugging Face's tokenizers. */
  isSentencePiece?: boolean;
}

/** One of the library's normalisers. */
interface Normaliser {
  charsmap?: string | null;
  normalizers?: (Normaliser | null)[];
  normalize(text: string): string;
}

const RARE_IDEOGRAPHS = /[\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;
/** Cutting a text changes only the tokens of its last word, and WordPiece gives a word at most 100. */
const TOKENS_NEAR_CUT = 128;
const CHARACTERS_PER_TOKEN = 6;

export class Tokeniser {
  readonly padId: number;
  readonly maxLength: number | undefined;
  /** How many tokens it adds to a text, and to a pair. */
  readonly specials: [alone: number, paired: number];
  readonly #library: Tokenizer;
  readonly #normaliser: Description['normalizer'];
  readonly #addsSpecials: boolean;
  readonly #cutsLeft: boolean;
  readonly #hasSegments: boolean;
  readonly #spellsBytes: boolean;
  readonly #splitsAtSpaces: boolean;

  constructor(description: Description, settings: Settings) {
    const { specialTokens = true, padToken, cutsLeft = false, isSentencePiece } = settings;
    this.#library = new Tokenizer(description, {});
    useCharacterMaps(this.#library.normalizer, isSentencePiece ? byLongestMatch : byGrapheme);
    // The library does this for BPE, but gives Unigram's unknown token.
    this.#spellsBytes = description.model.byte_fallback === true;
    this.#normaliser = description.normalizer;
    this.#splitsAtSpaces = JSON.stringify(description.pre_tokenizer).includes('WhitespaceSplit');
    this.#addsSpecials = specialTokens;
    this.#cutsLeft = cutsLeft;
    // The library numbers RoBERTa's second text 1, for which the model has no embedding.
    this.#hasSegments = description.post_processor?.type !== 'RobertaProcessing';
    this.maxLength = description.truncation?.max_length;
    const named = padToken === undefined ? undefined : this.#idOf(padToken);
    this.padId = named ?? description.padding?.pad_id ?? this.#idOf('[PAD]') ?? this.#idOf('<pad>') ?? 0;
    this.specials = [this.#join([], null).ids.length, this.#join([], []).ids.length];
  }

  /** Cuts the texts to `budget` tokens between them, and then adds the special ones. */
  encode(text: string, pair: string | undefined, budget: number): Encoded {
    if (pair === undefined) return this.#join(this.#cut(this.#splitEnough(text, budget), budget), null);
    const first = this.#split(text);
    const second = this.#splitEnough(pair, Math.max(budget, first.length));
    // The longer text is cut first, down to half of the budget. An odd token goes to the one that was longer.
    const half = first.length > second.length ? Math.ceil(budget / 2) : Math.floor(budget / 2);
    const kept = Math.min(first.length, Math.max(half, budget - second.length));
    return this.#join(this.#cut(first, kept), this.#cut(second, budget - kept));
  }

  #cut<Items extends string | string[]>(items: Items, length: number): Items {
    return (this.#cutsLeft ? items.slice(Math.max(0, items.length - length)) : items.slice(0, length)) as Items;
  }

  /** Reads only as much of a long text as gives the `wanted` tokens, so that a book costs no more than its first page. */
  #splitEnough(text: string, wanted: number): string[] {
    const enough = wanted + TOKENS_NEAR_CUT;
    for (let length = enough * CHARACTERS_PER_TOKEN; ; length *= 2) {
      const tokens = this.#split(this.#cut(text, length));
      if (tokens.length >= enough || length >= text.length) return tokens;
    }
  }

  #split(given: string): string[] {
    const { type, lowercase, handle_chinese_chars } = this.#normaliser ?? { type: 'none' };
    let text = given;
    // Here the library departs from the Rust original: it misses ideographs past U+FFFF, and writes a final sigma.
    if (type === 'BertNormalizer' && handle_chinese_chars) text = text.replace(RARE_IDEOGRAPHS, ' $& ');
    if (type === 'BertNormalizer' && lowercase) text = text.replaceAll('Σ', 'σ');
    // Unicode counts this as a space, and JavaScript does not.
    if (this.#splitsAtSpaces) text = text.replaceAll('\u0085', ' ');
    const tokens: string[] = this.#library.tokenize(text, { add_special_tokens: false });
    return this.#spellsBytes ? tokens.flatMap((token) => this.#orBytes(token)) : tokens;
  }

  #orBytes(token: string): string | string[] {
    if (this.#idOf(token) !== undefined) return token;
    const spell = (byte: number): string => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;
    const bytes = Array.from(new TextEncoder().encode(token), spell);
    return bytes.every((byte) => this.#idOf(byte) !== undefined) ? bytes : token;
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

function useCharacterMaps(normaliser: Normaliser | null, apply: typeof byGrapheme): void {
  if (normaliser?.charsmap) normaliser.normalize = apply(normaliser.charsmap);
  for (const inner of normaliser?.normalizers ?? []) useCharacterMaps(inner, apply);
}
