import { invalid, unsupported } from '@inferloom/graph/errors';
import type { Shape } from '../shapes';
import type { Tensor } from './tensorflow_pb';
import { computedType, type Numeric } from './types';

type Single = number | boolean | string | { shape?: Shape } | { function: string } | { tensor: Tensor };

/** An element type is given by its name. `null` is a kind of attribute that nothing reads. */
export type Settings = Record<string, Single | Single[] | null>;

/** These repeat the operands' types and number, or tune TensorFlow's own runtime. They change no result. */
const IGNORED = new RegExp(
  `^(_.*|T[A-Za-z_]*|N|U|SrcT|Index|index_type|shape_type|use_cudnn_on_gpu|grad_[abxy]|validate_indices|validate_shape|
  use_locking|config|config_proto|executor_type|parallel_iterations|is_stateless|container|debug_name|allowed_devices)$`.replace(
    /\s/g,
    '',
  ),
);

/** A node's attributes, which notices those that no translator has read. Exporters may leave out any default. */
export class Attributes {
  readonly #settings: Settings;
  readonly #read = new Set<string>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get unread(): string[] {
    return Object.keys(this.#settings).filter((name) => !this.#read.has(name) && !IGNORED.test(name));
  }

  /** For those that cannot change this operator's result. */
  ignore(...names: string[]): void {
    for (const name of names) this.#read.add(name);
  }

  #get<T>(name: string, fits: (value: unknown) => boolean, fallback?: T): T {
    this.#read.add(name);
    if (!Object.hasOwn(this.#settings, name)) return fallback ?? invalid(`it lacks the attribute "${name}"`);
    const value = this.#settings[name];
    return fits(value) ? (value as T) : invalid(`its attribute "${name}" is of the wrong kind`);
  }

  number(name: string, fallback?: number): number {
    return this.#get(name, (value) => typeof value === 'number', fallback);
  }

  numbers(name: string): number[] {
    return this.#get(name, (value) => Array.isArray(value) && value.every((each) => typeof each === 'number'));
  }

  integer(name: string, fallback?: number): number {
    return this.#get(name, Number.isInteger, fallback);
  }

  integers(name: string, fallback?: number[]): number[] {
    return this.#get(name, (value) => Array.isArray(value) && value.every(Number.isInteger), fallback);
  }

  flag(name: string, fallback = false): boolean {
    return this.#get(name, (value) => typeof value === 'boolean', fallback);
  }

  text(name: string, fallback?: string): string {
    return this.#get(name, (value) => typeof value === 'string', fallback);
  }

  choice<const Word extends string>(name: string, words: Word[], fallback?: Word): Word {
    const word = this.text(name, fallback) as Word;
    return words.includes(word) ? word : unsupported(`${name} "${word.slice(0, 80)}"`);
  }

  type(name: string, fallback?: Numeric): Numeric {
    return computedType(this.text(name, fallback));
  }

  function(name: string): string {
    return this.#get<{ function: string }>(name, (value) => 'function' in Object(value)).function;
  }

  tensor(name: string): Tensor {
    return this.#get<{ tensor: Tensor }>(name, (value) => 'tensor' in Object(value)).tensor;
  }
}
