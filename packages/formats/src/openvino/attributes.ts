import { invalid, unsupported } from '@inferloom/graph/errors';

const INFINITY = /^([+-]?)inf(inity)?$/i;

/** A layer's `<data>`. With no fallback, an attribute is required. It notices those that nothing has read. */
export class Attributes {
  readonly #data: Record<string, string>;
  readonly #read = new Set<string>();

  constructor(data: Record<string, string>) {
    this.#data = data;
  }

  get unread(): string[] {
    return Object.keys(this.#data).filter((name) => !this.#read.has(name));
  }

  /** For attributes that cannot change the result. */
  ignore(...names: string[]): void {
    for (const name of names) this.#read.add(name);
  }

  text(name: string, fallback?: string): string {
    this.#read.add(name);
    return this.#data[name]?.trim() ?? fallback ?? invalid(`the attribute "${name}" is missing`);
  }

  /** One of `choices`, in any letter case. */
  choice<const Choice extends string>(name: string, choices: readonly Choice[], fallback?: NoInfer<Choice>): Choice {
    const text = this.text(name, fallback);
    return choices.find((each) => each.toLowerCase() === text.toLowerCase()) ?? unsupported(`${name}="${text}"`);
  }

  flag(name: string, fallback = false): boolean {
    return ['true', '1'].includes(this.choice(name, ['true', 'false', '1', '0'], `${fallback}`));
  }

  numbers(name: string, fallback?: number[]): number[] {
    const text = this.text(name, fallback?.join());
    const numbers = text
      ? text.split(',').map((each) => Number(each.trim().replace(INFINITY, '$1Infinity') || NaN))
      : [];
    return numbers.some(Number.isNaN) ? this.#refuse(name, 'numbers') : numbers;
  }

  integers(name: string, fallback?: number[]): number[] {
    const numbers = this.numbers(name, fallback);
    return numbers.every(Number.isSafeInteger) ? numbers : this.#refuse(name, 'whole numbers');
  }

  number(name: string, fallback?: number): number {
    return this.numbers(name, fallback === undefined ? fallback : [fallback])[0] ?? this.#refuse(name, 'a number');
  }

  integer(name: string, fallback?: number): number {
    const number = this.number(name, fallback);
    return Number.isSafeInteger(number) ? number : this.#refuse(name, 'a whole number');
  }

  #refuse(name: string, wanted: string): never {
    return invalid(`the attribute "${name}" should be ${wanted}, but is "${this.#data[name]?.slice(0, 80)}"`);
  }
}
