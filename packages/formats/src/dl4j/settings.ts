import { isRecord } from '@inferloom/core';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { Attributes } from '../attributes';
import { words } from '../tables';

/** Up to 1.0.0-alpha, these classes had a tag instead: the name in another case, without "Layer" or "PreProcessor". */
const TAGGED = `ActivationLayer AutoEncoder BatchNormalization CnnToFeedForwardPreProcessor CnnToRnnPreProcessor
  ComposableInputPreProcessor ConvolutionLayer Convolution1DLayer DenseLayer DropoutLayer EmbeddingLayer
  FeedForwardToCnnPreProcessor FeedForwardToRnnPreProcessor GlobalPoolingLayer GravesBidirectionalLSTM GravesLSTM
  LocalResponseNormalization LossLayer OutputLayer RnnOutputLayer RnnToCnnPreProcessor RnnToFeedForwardPreProcessor
  SubsamplingLayer Subsampling1DLayer ZeroPaddingLayer`;
const BY_TAG = new Map(words(TAGGED).map((type) => [type.replace(/(Layer|PreProcessor)$/, '').toLowerCase(), type]));

const OWN_PACKAGE = /^org\.(deeplearning4j|nd4j)\.([a-z0-9]+\.)*/;
const MAX_NESTING = 16;

/** The class of a layer in either form of JSON, with its package only if that is not DL4J's, and its fields. */
function unwrap(json: unknown): [type: string, fields: unknown] {
  if (!isRecord(json)) return ['', undefined];
  if (typeof json['@class'] === 'string') return [json['@class'].replace(OWN_PACKAGE, ''), json];
  const [[tag, fields] = [''], other] = Object.entries(json);
  return [BY_TAG.get(tag.toLowerCase()) ?? tag, !other && fields];
}

/** A layer, vertex, preprocessor or activation. Keys match in any case, since versions spell `nIn` in several ways. */
export class Settings extends Attributes {
  readonly type: string;
  readonly #depth: number;

  constructor(json: unknown, depth = 0) {
    if (depth > MAX_NESTING) unsupported(`a layer inside more than ${MAX_NESTING} others`);
    const [type, fields] = unwrap(json);
    if (!isRecord(fields)) invalid('a layer or one of its parts has no type');
    super(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value])));
    this.type = type;
    this.#depth = depth;
  }

  override get(key: string): unknown {
    return super.get(key.toLowerCase());
  }

  override number(key: string, fallback?: number): number {
    return this.check(key, super.number(key, fallback), 'finite', Number.isFinite);
  }

  count(key: string, fallback?: number): number {
    return this.check(key, this.integer(key, fallback), 'at least 0', (value) => value >= 0);
  }

  /** Takes a lone number too, and flattens a table. */
  override numbers(key: string, fallback?: number[]): number[] {
    const all = [this.get(key) ?? fallback].flat(2);
    return this.check(key, all, 'at most 32 numbers', () => all.length <= 32 && all.every(Number.isFinite));
  }

  /** Whether the layout under this key is NWC, NHWC or NDHWC. */
  isChannelsLast(key: string): boolean {
    return this.choice(key, ['NCW', 'NCHW', 'NCDHW', 'NWC', 'NHWC', 'NDHWC'], 'NCHW').endsWith('C');
  }

  /** What is nested under a key: none, one or a list. */
  parts(key: string): Settings[] {
    return [this.get(key) ?? []].flat().map((json) => new Settings(json, this.#depth + 1));
  }

  part(key: string): Settings {
    return this.parts(key)[0] ?? invalid(`it has no "${key}"`);
  }
}
