import { invalid, unsupported } from '@inferloom/graph/errors';
import { entryOf } from './tables';

const isNumber = (value: unknown): boolean => typeof value === 'number';

export const shown = (value: unknown): string => String(JSON.stringify(value)).slice(0, 80);

/**
 * A layer's attributes, each checked as it is read. One with no fallback is required. A format's own spellings go in a
 * subclass.
 */
export class Attributes {
  readonly #values: Record<string, unknown>;
  readonly #read = new Set<string>();

  constructor(values: Record<string, unknown>) {
    this.#values = values;
  }

  /** A translator refuses these, since they might change the result. */
  get unread(): string[] {
    return Object.keys(this.#values).filter((name) => !this.#read.has(name));
  }

  /** For attributes that cannot change the result. */
  ignore(...names: string[]): void {
    for (const name of names) this.#read.add(name);
  }

  /** `null` counts as absent. */
  get(name: string): unknown {
    this.#read.add(name);
    return entryOf(this.#values, name) ?? undefined;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  number(name: string, fallback?: number): number {
    return this.check(name, this.get(name) ?? fallback, 'a number', isNumber);
  }

  integer(name: string, fallback?: number): number {
    return this.check(name, this.number(name, fallback), 'a whole number', Number.isSafeInteger);
  }

  numbers(name: string, fallback?: number[]): number[] {
    return this.check(name, this.get(name) ?? fallback, 'numbers', (all) => Array.isArray(all) && all.every(isNumber));
  }

  integers(name: string, fallback?: number[]): number[] {
    return this.check(name, this.numbers(name, fallback), 'whole numbers', (all) => all.every(Number.isSafeInteger));
  }

  flag(name: string, fallback = false): boolean {
    return this.check(name, this.get(name) ?? fallback, 'true or false', (value) => typeof value === 'boolean');
  }

  text(name: string, fallback?: string): string {
    return this.check(name, this.get(name) ?? fallback, 'text', (value) => typeof value === 'string');
  }

  choice<const Choice extends string>(name: string, choices: readonly Choice[], fallback?: NoInfer<Choice>): Choice {
    const text = this.text(name, fallback);
    return choices.find((each) => this.spells(text, each)) ?? unsupported(`${name}=${shown(text)}`);
  }

  protected spells(text: string, choice: string): boolean {
    return text === choice;
  }

  protected check<Wanted, Given>(name: string, value: Given, wanted: string, fits: (value: Given) => boolean): Wanted {
    if (fits(value)) return value as unknown as Wanted;
    const fault = this.has(name) ? `should be ${wanted}, but is ${shown(this.get(name))}` : 'is missing';
    return invalid(`the attribute "${name}" ${fault}`);
  }
}
