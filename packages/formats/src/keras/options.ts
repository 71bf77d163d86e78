import { invalid, unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';

/** What no layer's result depends on, once it is trained and built. */
const IRRELEVANT = /^(name|trainable|autocast|seed|batch_input_shape|.*_(initializer|regularizer|constraint))$/;

const shown = (value: unknown): string => String(JSON.stringify(value)).slice(0, 80);

/** A layer's config, or a call's named arguments. With no fallback, one is required. It notices those that nothing has read. */
export class Options {
  readonly #values: Record<string, unknown>;
  readonly #read = new Set<string>();
  /** Options that are set to something that is not translated, such as `stateful=true`. */
  readonly #refused: string[] = [];

  constructor(values: Record<string, unknown>) {
    this.#values = values;
  }

  get unhandled(): string[] {
    const unread = Object.keys(this.#values).filter((name) => !this.#read.has(name) && !IRRELEVANT.test(name));
    return [...this.#refused, ...unread];
  }

  /** For options that cannot change the result. */
  ignore(...names: string[]): void {
    for (const name of names) this.#read.add(name);
  }

  ignoreAll(): void {
    for (const name of Object.keys(this.#values)) this.#read.add(name);
  }

  /** For options that are translated only when they are None, false or 0. */
  off(...names: string[]): void {
    for (const name of names) if (this.get(name)) this.#refused.push(`${name}=${shown(this.get(name))}`);
  }

  /** Python's None is `undefined`. */
  get(name: string): unknown {
    this.#read.add(name);
    return (Object.hasOwn(this.#values, name) ? this.#values[name] : undefined) ?? undefined;
  }

  flag(name: string, fallback = false): boolean {
    const value = this.get(name) ?? fallback;
    return typeof value === 'boolean' || value === 0 || value === 1
      ? Boolean(value)
      : this.#wrong(name, 'true or false');
  }

  number(name: string, fallback?: number): number {
    const value = this.get(name) ?? fallback;
    return typeof value === 'number' ? value : this.#wrong(name, 'a number');
  }

  integer(name: string, fallback?: number): number {
    const value = this.number(name, fallback);
    return Number.isSafeInteger(value) ? value : this.#wrong(name, 'a whole number');
  }

  /** A list, flattened. A lone number stands for `length` of them. */
  integers(name: string, fallback?: number | number[], length = 1): number[] {
    const value = this.get(name) ?? fallback;
    const all = Array.isArray(value) ? value.flat() : count(length).map(() => value);
    return all.every(Number.isSafeInteger) ? all : this.#wrong(name, 'whole numbers');
  }

  choice<const Choice extends string>(name: string, choices: readonly Choice[], fallback = choices[0]): Choice {
    const value = this.get(name) ?? fallback;
    return choices.find((each) => each === String(value).toLowerCase()) ?? unsupported(`${name}=${shown(value)}`);
  }

  #wrong(name: string, wanted: string): never {
    return invalid(`the option "${name}" should be ${wanted}, but is ${shown(this.#values[name])}`);
  }
}
