import { reasonOf } from '@inferloom/core/errors';
import { type Image, isImage } from '@inferloom/core/values/image';
import { describeValue, isRecord } from '@inferloom/core/values/kinds';
import { isStored, storageOf, toMemory } from '@inferloom/core/values/storage';
import { isTensor, type Tensor } from '@inferloom/core/values/tensor';
import { LIMITS } from './limits';
import { Previews } from './previews';
import { type Numbers, statisticsOf } from './statistics';
import type { TracedTensor, TracedValue, TracedValues } from './types';

const omitted = (reason: string): TracedValue => ({ kind: 'omitted', reason });
const shorten = (text: string): string => text.slice(0, LIMITS.characters);

/** Summarises the values of one trace, within its limits. */
export class Summariser {
  readonly #previews = new Previews();
  /** Tensors in memory are not among these, since a step may change a model's output in place. */
  readonly #known = new WeakMap<object, TracedValue>();
  readonly #stored: (Image | Tensor)[] = [];
  #valuesLeft = LIMITS.values;

  get isFull(): boolean {
    return this.#valuesLeft <= 0;
  }

  fields(record: unknown, depth = 0): TracedValues {
    const names = isRecord(record) ? Object.keys(record).slice(0, LIMITS.fields) : [];
    const fields = record as Record<string, unknown>;
    return Object.fromEntries(names.map((name) => [shorten(name), this.#value(fields[name], depth)]));
  }

  /** Fills in the values that were on the GPU or not yet computed. Reading them earlier would change how they are run. */
  async finish(): Promise<void> {
    for (const value of this.#stored) {
      const summary = this.#known.get(value) as TracedValue & { reason?: string };
      try {
        Object.assign(summary, this.#imageOrTensor(await toMemory(value)));
        delete summary.reason;
      } catch (thrown) {
        summary.reason = reasonOf(thrown);
      }
    }
  }

  #value(value: unknown, depth: number): TracedValue {
    if (this.#valuesLeft-- <= 0) return omitted('the trace is full');
    if (typeof value === 'string') return { kind: 'text', value: shorten(value), length: value.length };
    if (typeof value === 'function' || typeof value === 'symbol') return omitted(`a ${typeof value}`);
    if (typeof value !== 'object' || value === null) return { kind: 'value', value: (value ?? null) as null };
    if (this.#known.has(value)) return this.#known.get(value) as TracedValue;
    if (isStored(value) || isImage(value)) return this.#remember(value as Image | Tensor);
    if (isTensor(value)) return this.#tensor(value);
    if (value instanceof Float32Array) return this.#tensor({ type: 'float32', shape: [value.length], data: value });
    if (depth === LIMITS.depth) return omitted('nested too deeply');
    if (Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value)) {
      const list = value as unknown[];
      const items = Array.from(list.slice(0, LIMITS.items), (item) => this.#value(item, depth + 1));
      return { kind: 'list', items, length: list.length };
    }
    const { length } = Object.keys(value);
    if (length === 0 && Object.getPrototypeOf(value) !== Object.prototype) return omitted(describeValue(value));
    return { kind: 'record', fields: this.fields(value, depth + 1), length };
  }

  #remember(value: Image | Tensor): TracedValue {
    const mustWait = isStored(value) && value.storage.location !== 'file';
    if (mustWait) this.#stored.push(value);
    const summary = mustWait ? omitted('not read') : this.#imageOrTensor(value);
    this.#known.set(value, summary);
    return summary;
  }

  #imageOrTensor(value: Image | Tensor): TracedValue {
    if (isTensor(value)) return this.#tensor(value);
    const preview = this.#previews.ofImage(storageOf(value, 'file')?.reduced ?? value);
    return { kind: 'image', width: value.width, height: value.height, ...(preview && { preview }) };
  }

  #tensor({ type, shape, data }: Tensor): TracedTensor {
    const numbers = type === 'string' ? [] : (data as Numbers);
    const statistics = statisticsOf(numbers);
    const images = numbers.length > 0 && this.#previews.ofTensor(numbers, shape, statistics);
    const first = [...data.slice(0, LIMITS.items)].map((each) => (typeof each === 'string' ? shorten(each) : each));
    return { kind: 'tensor', type, shape: [...shape], first, ...statistics, ...(images && { images }) };
  }
}
