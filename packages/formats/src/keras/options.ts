import { unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import { Attributes, shown } from '../attributes';

/** What no layer's result depends on, once it is trained and built. */
const IRRELEVANT = /^(name|trainable|autocast|seed|batch_input_shape|.*_(initializer|regularizer|constraint))$/;

/** A layer's config, or a call's named arguments. Python's None is `undefined`. */
export class Options extends Attributes {
  /** Options that are set to something that is not translated, such as `stateful=true`. */
  readonly #refused: string[] = [];

  get unhandled(): string[] {
    return [...this.#refused, ...this.unread.filter((name) => !IRRELEVANT.test(name))];
  }

  /** For options that are translated only when they are None, false or 0. */
  off(...names: string[]): void {
    for (const name of names) if (this.get(name)) this.#refused.push(`${name}=${shown(this.get(name))}`);
  }

  override flag(name: string, fallback = false): boolean {
    const value = this.get(name);
    return value === 0 || value === 1 ? Boolean(value) : super.flag(name, fallback);
  }

  /** A list, flattened. A lone number stands for `length` of them. */
  override integers(name: string, fallback?: number | number[], length = 1): number[] {
    const value = this.get(name) ?? fallback;
    const all = Array.isArray(value) ? value.flat() : count(length).map(() => value);
    return this.check(name, all, 'whole numbers', () => all.every(Number.isSafeInteger));
  }

  /** The first is the default. */
  override choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice {
    const value = this.get(name) ?? choices[0];
    return choices.find((each) => each === String(value).toLowerCase()) ?? unsupported(`${name}=${shown(value)}`);
  }
}
