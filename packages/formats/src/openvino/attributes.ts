import { Attributes } from '../attributes';

const INFINITY = /^([+-]?)inf(inity)?$/i;

/** A layer's `<data>`, in which every value is text. */
export class XmlAttributes extends Attributes {
  override text(name: string, fallback?: string): string {
    return super.text(name, fallback).trim();
  }

  override flag(name: string, fallback = false): boolean {
    return ['true', '1'].includes(this.choice(name, ['true', 'false', '1', '0'], `${fallback}`));
  }

  override numbers(name: string, fallback?: number[]): number[] {
    const text = this.text(name, fallback?.join());
    const parse = (each: string): number => Number(each.trim().replace(INFINITY, '$1Infinity') || Number.NaN);
    return this.check(name, text ? text.split(',').map(parse) : [], 'numbers', (all) => !all.some(Number.isNaN));
  }

  override number(name: string, fallback?: number): number {
    const [first] = this.numbers(name, fallback === undefined ? fallback : [fallback]);
    return this.check(name, first, 'a number', () => first !== undefined);
  }

  protected override spells(text: string, choice: string): boolean {
    return text.toLowerCase() === choice.toLowerCase();
  }
}
