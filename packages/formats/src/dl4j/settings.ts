import { isRecord } from '@inferloom/core';
import { invalid, unsupported } from '@inferloom/graph/errors';

/** Up to 1.0.0-alpha a type was a tag. These are the tags that are not the class's name. */
const OLD_TAGS = new Map([
  ['activation', 'ActivationLayer'],
  ['autoEncoder', 'AutoEncoder'],
  ['batchNormalization', 'BatchNormalization'],
  ['cnnToFeedForward', 'CnnToFeedForwardPreProcessor'],
  ['cnnToRnn', 'CnnToRnnPreProcessor'],
  ['composableInput', 'ComposableInputPreProcessor'],
  ['convolution', 'ConvolutionLayer'],
  ['convolution1d', 'Convolution1DLayer'],
  ['dense', 'DenseLayer'],
  ['dropout', 'DropoutLayer'],
  ['embedding', 'EmbeddingLayer'],
  ['feedForwardToCnn', 'FeedForwardToCnnPreProcessor'],
  ['feedForwardToRnn', 'FeedForwardToRnnPreProcessor'],
  ['GlobalPooling', 'GlobalPoolingLayer'],
  ['gravesBidirectionalLSTM', 'GravesBidirectionalLSTM'],
  ['gravesLSTM', 'GravesLSTM'],
  ['localResponseNormalization', 'LocalResponseNormalization'],
  ['loss', 'LossLayer'],
  ['output', 'OutputLayer'],
  ['rnnoutput', 'RnnOutputLayer'],
  ['rnnToCnn', 'RnnToCnnPreProcessor'],
  ['rnnToFeedForward', 'RnnToFeedForwardPreProcessor'],
  ['subsampling', 'SubsamplingLayer'],
  ['subsampling1d', 'Subsampling1DLayer'],
  ['zeroPadding', 'ZeroPaddingLayer'],
]);

const OWN_PACKAGE = /^org\.(deeplearning4j|nd4j)\.([a-z0-9]+\.)*/;
const MAX_NESTING = 16;

const isWhole = (value: unknown): value is number => Number.isSafeInteger(value);

/** A layer, vertex, preprocessor or activation, in either form of JSON. A key that is null counts as absent. */
export class Settings {
  /** The class, with its package only if that is not DL4J's. */
  readonly type: string;
  /** In lower case, since versions spell `nIn` and its like in several ways. */
  readonly #values: Map<string, unknown>;
  readonly #depth: number;

  constructor(json: unknown, depth = 0) {
    if (depth > MAX_NESTING) unsupported(`a layer inside more than ${MAX_NESTING} others`);
    const entries = isRecord(json) ? Object.entries(json) : [];
    const named = isRecord(json) && json['@class'];
    const [tag = '', wrapped] = entries[0] ?? [];
    const body = typeof named === 'string' ? json : entries.length === 1 && wrapped;
    if (!isRecord(body)) invalid('a layer or one of its parts has no type');
    this.type = typeof named === 'string' ? named.replace(OWN_PACKAGE, '') : (OLD_TAGS.get(tag) ?? tag);
    this.#values = new Map(Object.entries(body).map(([key, value]) => [key.toLowerCase(), value]));
    this.#depth = depth;
  }

  raw(key: string): unknown {
    return this.#values.get(key.toLowerCase()) ?? undefined;
  }

  has(key: string): boolean {
    return this.raw(key) !== undefined;
  }

  #get<T>(key: string, fallback: T | undefined, isValid: (value: unknown) => boolean): T {
    const value = this.raw(key) ?? fallback;
    return isValid(value) ? (value as T) : invalid(`its "${key}" is missing or wrong`);
  }

  number(key: string, fallback?: number): number {
    return this.#get(key, fallback, Number.isFinite);
  }

  count(key: string, fallback?: number): number {
    return this.#get(key, fallback, (value) => isWhole(value) && value >= 0);
  }

  flag(key: string, fallback = false): boolean {
    return this.#get(key, fallback, (value) => typeof value === 'boolean');
  }

  text(key: string, fallback?: string): string {
    return this.#get(key, fallback, (value) => typeof value === 'string');
  }

  /** Takes a lone number too, and flattens a table. */
  integers(key: string, fallback?: number[]): number[] {
    const listed = (value: unknown): unknown[] => [value].flat(2);
    const isValid = (value: unknown): boolean => listed(value).length <= 32 && listed(value).every(isWhole);
    return listed(this.#get(key, fallback, isValid)) as number[];
  }

  choice<Choice extends string>(key: string, choices: readonly Choice[], fallback?: Choice): Choice {
    const value = this.text(key, fallback) as Choice;
    return choices.includes(value) ? value : unsupported(`the ${key} "${value}"`);
  }

  /** Whether the layout under this key is NWC, NHWC or NDHWC. */
  isChannelsLast(key: string): boolean {
    return this.choice(key, ['NCW', 'NCHW', 'NCDHW', 'NWC', 'NHWC', 'NDHWC'], 'NCHW').endsWith('C');
  }

  /** What is nested under a key: none, one or a list. */
  parts(key: string): Settings[] {
    return [this.raw(key) ?? []].flat().map((json) => new Settings(json, this.#depth + 1));
  }

  part(key: string): Settings {
    return this.parts(key)[0] ?? invalid(`it has no "${key}"`);
  }
}
