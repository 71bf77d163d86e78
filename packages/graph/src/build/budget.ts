import { unsupported } from '../errors';
import { isKnown, product } from '../ops/dims';
import { isConstant, type Value } from './value';

/** Each step of an unrolled loop counts. */
const MAX_LAYERS = 200_000;
/** Constants, read and folded, may have this many elements, and more in proportion to the weights. */
const SPARE_ELEMENTS = 2 ** 24;
const ELEMENTS_PER_BYTE = 8;

/** Keeps the time and memory of a translation in proportion to the files. */
export class Budget {
  #layers = MAX_LAYERS;
  #made: number;
  #read: number;
  /** Whether each value seen so far follows from constants alone. */
  readonly #isFixed = new Map<Value, boolean>();
  readonly #counted = new Set<unknown>();

  constructor(weightBytes: number) {
    this.#made = SPARE_ELEMENTS + ELEMENTS_PER_BYTE * weightBytes;
    this.#read = 2 * this.#made;
  }

  spendLayers(count: number): void {
    this.#layers -= count;
    if (this.#layers < 0) unsupported(`a model of more than ${MAX_LAYERS} layers`);
  }

  /** After each layer. `inputs` are those whose elements it may have read. */
  spend(inputs: Value[], outputs: Value[]): void {
    for (const { data } of inputs) this.#read -= data?.length ?? 0;
    for (const output of outputs) this.#visit(output);
    if (this.#made < 0 || this.#read < 0) unsupported('a model whose constants so far outgrow its weights');
  }

  /** Counts the constants that a layer made, and what an engine would fold into one. It stops at earlier layers. */
  #visit(value: Value): boolean {
    const seen = this.#isFixed.get(value);
    if (seen !== undefined) return seen;
    const operands = value.node?.inputs.map((input) => !input || this.#visit(input));
    const isFixed = isConstant(value) || (operands?.every(Boolean) ?? false);
    const [size, storage] = [product(value.shape), value.data ?? value];
    if (isFixed && isKnown(size) && !this.#counted.has(storage)) this.#made -= size;
    this.#counted.add(storage);
    this.#isFixed.set(value, isFixed);
    return isFixed;
  }
}
