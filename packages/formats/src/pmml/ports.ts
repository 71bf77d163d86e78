import * as g from '@inferloom/graph/build';
import { type Dim, invalid, type Named, unknown, unsupported, type Value } from '@inferloom/graph/build';
import { type Column, converted, typeOf } from './column';
import * as m from './maths';
import { Scope, Translation } from './scope';
import { type Element, required } from './xml';

const ENCODER = 'ai.onnx.ml.LabelEncoder';
const TRUTHS = { true: 1, True: 1, TRUE: 1, '1': 1, '1.0': 1, false: 0, False: 0, FALSE: 0, '0': 0, '0.0': 0, '': -2 };

/** The graph's inputs and outputs: a vector for each field, of float64 or of strings. */
export class Ports {
  readonly inputs: Named[] = [];
  /** Holds the inputs as they are given. */
  readonly scope: Scope;
  readonly #rows: Dim = unknown();
  /** The tables between text and its codes. They are filled by `finish`, when the vocabulary is whole. */
  readonly #texts = { strings: [] as string[] };
  readonly #codes: number[] = [];

  constructor(root: Element, active: Element[]) {
    const names = [...new Set(active.map((field) => required(field, 'name')))];
    if (names.length === 0) invalid('the model has no active field');
    const zeros: Value = { type: 'float64', shape: [this.#rows, 1] };
    const shared = new Translation(root, zeros);
    this.scope = new Scope(shared);
    const fields = names.map((name) => {
      const type = typeOf(shared.dataFields.get(name) ?? invalid(`the <DataDictionary> has no field "${name}"`));
      const isText = type === 'string' || type === 'boolean';
      const value: Value = { type: isText ? 'string' : 'float64', shape: [this.#rows] };
      this.inputs.push({ name, value });
      return { name, type, given: g.emit('Unsqueeze', [value, g.integers([1])]) };
    });
    const size = g.emit('Shape', [fields[0]?.given]);
    zeros.node = { op: 'Expand', inputs: [g.constant('float64', [], [0]), size], attributes: {}, outputs: [zeros] };

    // All text is coded together, so that the vocabulary is written once.
    const texts = fields.filter(({ type }) => type === 'string');
    if (texts.length > 0) {
      const parts = texts.map(({ given }) => given);
      const codes = encode(g.emit('Concat', parts, { axis: 1 }), this.#texts, this.#codes, 0);
      for (const [index, { name }] of texts.entries())
        this.scope.define(name, () => ({ type: 'string', value: m.columnAt(codes, index), isOpen: true }));
    }
    for (const { name, type, given } of fields) {
      if (type === 'boolean') this.scope.define(name, () => ({ type, value: encodeTruth(given) }));
      else if (type !== 'string') this.scope.define(name, () => converted({ type: 'double', value: given }, type));
    }
  }

  /** `labels` are the texts that the column's numbers stand for, if they are not the vocabulary's. */
  output(
    name: string,
    { value, type, isOpen }: Column,
    labels = type === 'boolean' ? ['false', 'true'] : undefined,
  ): Named {
    if (isOpen) unsupported(`the output "${name}", which may repeat text that the file does not list,`);
    const column = m.concatColumns([value], this.scope.shared.zeros);
    const flat = (matrix: Value): Value => g.emit('Squeeze', [matrix, g.integers([1])]);
    if (!labels && type !== 'string') return { name, value: flat(column) };
    const attributes = {
      keys_int64s: labels ? [...labels.keys()] : this.#codes,
      values_strings: labels ? { strings: labels } : this.#texts,
      default_string: '',
    };
    const places = flat(m.cast(m.orElse(column, -1), 'int64'));
    return { name, value: g.emit(ENCODER, [places], attributes, { type: 'string' }) };
  }

  finish(): void {
    this.#texts.strings = this.scope.shared.vocabulary.texts;
    for (const code of this.#texts.strings.keys()) this.#codes.push(code);
  }
}

const encodeTruth = (text: Value): Value =>
  encode(text, { strings: Object.keys(TRUTHS) }, Object.values(TRUTHS), TRUTHS['']);

/** Text that is not listed becomes -1. */
function encode(text: Value, keys: { strings: string[] }, codes: number[], missing: number): Value {
  const coded = m.cast(
    g.emit(ENCODER, [text], { keys_strings: keys, values_int64s: codes, default_int64: -1 }, { type: 'int64' }),
  );
  return m.where(m.equal(coded, missing), m.MISSING, coded);
}
