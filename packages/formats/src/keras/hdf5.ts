/// <reference path="./jsfive.d.ts" />

import { sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import { decodeElements, type StoredType, widthOf } from '@inferloom/graph/tensor/bytes';
import { type Dataset, File, Group } from 'jsfive';
import { guarded } from '../guarded';

const LAYOUT_MESSAGE = 8;
const CONTIGUOUS = 1;
const MAX_DEPTH = 64;
/** A valid file needs a read for about every 30 bytes of its index, and most of a file is weights. */
const MAX_READS = 2_000_000;

const TYPES: Record<string, StoredType> = {
  '<f2': 'float16',
  '<f4': 'float32',
  '<f8': 'float64',
  '<i4': 'int32',
  '<i8': 'int64',
};

/** jsfive takes a slice for each node and each text that it reads. Counting them ends the loops in a damaged file. */
function withReadLimit(bytes: Uint8Array): ArrayBuffer {
  const { buffer } = new Uint8Array(bytes);
  let reads = Math.min(MAX_READS, bytes.length);
  buffer.slice = (start, end) => {
    if (--reads < 0 || !((start ?? 0) <= bytes.length)) throw new Error('its index leads nowhere');
    return ArrayBuffer.prototype.slice.call(buffer, start, end);
  };
  return buffer;
}

/** jsfive throws strings, and whatever a bad offset happens to cause. */
const catchErrors = <T>(work: () => T): T => guarded('its HDF5 cannot be read', work);

/** An HDF5 file, as far as Keras uses the format. */
export class Hdf5 {
  readonly #buffer: ArrayBuffer;
  readonly root: Group;
  /** Datasets do not overlap, so no more is read than the file holds. */
  #unread: number;

  constructor(bytes: Uint8Array) {
    this.#buffer = withReadLimit(bytes);
    this.#unread = bytes.length;
    this.root = catchErrors(() => new File(this.#buffer));
  }

  group(parent: Group, name: string): Group | undefined {
    const [first = ''] = name.split('/');
    const child = catchErrors(() => parent.keys.includes(first) && parent.get(name));
    return child instanceof Group ? child : undefined;
  }

  /** An attribute's texts. Keras cuts a long list into `name0`, `name1` and so on. */
  texts(group: Group, name: string): string[] {
    const attributes = catchErrors(() => group.attrs);
    const parts = name in attributes ? [attributes[name]] : [];
    while (!(name in attributes) && `${name}${parts.length}` in attributes) parts.push(attributes[name + parts.length]);
    return parts.flat().map((text) => String(text).split('\0')[0] as string);
  }

  /** Every dataset in a group and those below it, by its path from there. */
  datasets(group: Group, skipped?: RegExp): Map<string, () => Value> {
    const found = new Map<string, () => Value>();
    const visit = (parent: Group, prefix: string, depth: number): void => {
      if (depth > MAX_DEPTH) invalid('its HDF5 groups hold one another');
      for (const name of parent.keys.filter((key) => !skipped?.test(prefix + key))) {
        // Some releases of Keras joined paths with backslashes on Windows.
        const [child, path] = [parent.get(name), prefix + name.replaceAll('\\', '/')];
        if (child instanceof Group) visit(child, `${path}/`, depth + 1);
        else if (child) found.set(path, () => catchErrors(() => this.#floats(child)));
      }
    };
    catchErrors(() => visit(group, '', 0));
    return found;
  }

  /** Reads the bytes in place, where jsfive's own `value` would make a plain array, number by number. */
  #floats({ shape, dtype, _dataobjects: header }: Dataset): Value {
    const type = TYPES[String(dtype)] ?? unsupported(`a weight of the HDF5 type ${dtype}`);
    const message = header.find_msg_type(LAYOUT_MESSAGE)[0]?.get('offset_to_message');
    const [, , layout, place] = header._get_data_message_properties(message);
    if (layout !== CONTIGUOUS) unsupported('a weight that was compressed or cut into chunks after Keras saved it');
    const size = sizeOf(g.checkShape(shape) as number[]);
    if (size === 0) return g.constant('float32', shape, []);
    const [start, length] = [Number(new DataView(this.#buffer).getBigUint64(place, true)), size * widthOf(type)];
    this.#unread -= length;
    if (this.#unread < 0 || start + length > this.#buffer.byteLength) invalid('a weight lies outside the file');
    const numbers = decodeElements(type, new Uint8Array(this.#buffer.slice(start, start + length)));
    return g.constant('float32', shape, numbers as ArrayLike<number>);
  }
}
