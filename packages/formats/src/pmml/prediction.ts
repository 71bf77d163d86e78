import { invalid, type Value } from '@inferloom/graph/build';
import { type DataType, typeOf } from './column';
import * as m from './maths';
import type { Scope } from './scope';
import { valuesOf } from './treatment';
import { type Element, toNumber } from './xml';

/** What a model works out, before its <Targets> and <Output>. */
export interface Prediction {
  /** A number, or a place among the classes. */
  value: Value;
  /** A column for each class. */
  probabilities?: Value;
  confidences?: () => Value;
  /** The id of a tree's node, as text. */
  entity?: () => Value;
}

/** A model's element, with the fields that it can read and what it predicts. */
export interface Model {
  element: Element;
  scope: Scope;
  /** Set for a classification. */
  classes?: Classes;
}

/** The classes of a target, which the models of an ensemble share. It is whole before any of them is translated. */
export class Classes {
  readonly labels: string[] = [];
  readonly type: DataType;
  readonly isOrdinal: boolean;
  readonly #places = new Map<string, number>();

  constructor(field: Element | undefined, mentioned: Iterable<string>) {
    this.type = field ? typeOf(field, 'string') : 'string';
    this.isOrdinal = field?.attributes.optype === 'ordinal';
    for (const label of [...valuesOf(field), ...mentioned]) {
      if (this.#places.has(this.#key(label))) continue;
      this.#places.set(this.#key(label), this.labels.length);
      this.labels.push(label);
    }
    if (this.labels.length === 0) invalid('a classification names no class');
  }

  get count(): number {
    return this.labels.length;
  }

  /** 1 and 1.0 are the same class of a numeric target. */
  #key(label: string): string {
    return this.type === 'string' ? label : String(toNumber(label) ?? label.toLowerCase());
  }

  find(label: string): number | undefined {
    return this.#places.get(this.#key(label));
  }

  placeOf(label: string): number {
    return this.find(label) ?? invalid(`"${label}" is not a class of the target`);
  }
}

/** From probabilities in the order of `labels`, where the first of equals wins. */
export function classify(probabilities: Value, labels: string[], { classes, scope }: Model): Prediction {
  const places = labels.map((label) => (classes as Classes).placeOf(label));
  const sources = new Map(places.map((place, index) => [place, index]));
  const order = (classes as Classes).labels.map((_, place) => sources.get(place) ?? labels.length);
  const padded = order.includes(labels.length)
    ? m.concatColumns([probabilities, m.lift(0)], scope.shared.zeros)
    : probabilities;
  const value = m.lookUp(m.largest(probabilities), places.entries(), m.MISSING);
  return { value, probabilities: m.missingWith(value, m.columns(padded, order)) };
}
