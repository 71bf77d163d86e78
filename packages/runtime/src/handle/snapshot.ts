import type { Fields } from '@inferloom/core';
import { failure, locate } from '@inferloom/core/errors';
import { quoted, suggest } from '@inferloom/core/suggest';
import { fieldsOf, isRecord, mapParts } from '@inferloom/core/values/kinds';

export interface Closable {
  close(): void;
}

/** The buffers and frames that a snapshot created, which can be transferred to the worker without another copy. */
export type Owned = (ArrayBuffer | Closable)[];

/** A platform's way to capture its own kinds of image. Gives `undefined` for anything else. */
export type CaptureImage = (image: unknown, owned: Owned) => unknown;

/** Refuses inputs that are not an object of the declared names, with all that are required. */
export function checkInputNames(inputs: unknown, kinds: Fields): asserts inputs is Record<string, unknown> {
  const fields = fieldsOf(kinds);
  const names = fields.map(({ name }) => name);
  if (!isRecord(inputs) || tagOf(inputs) !== 'Object') {
    throw failure('invalid-input', 'A run takes an object with the inputs by name.', `Give { ${names.join(', ')} }.`);
  }
  const stray = Object.keys(inputs).find((name) => !names.includes(name));
  if (stray) throw failure('invalid-input', `The pipeline has no input "${stray}".`, suggest(stray, names, 'inputs'));
  const missing = fields.filter(({ name, optional }) => !optional && own(inputs, name) == null).map(({ name }) => name);
  if (missing.length > 0) throw failure('invalid-input', `The input ${quoted(missing)} is missing.`, 'Pass it to run.');
}

const own = (record: Record<string, unknown>, name: string): unknown =>
  Object.hasOwn(record, name) ? record[name] : undefined;

/** Copies a run's inputs at the moment of the call, so the caller may reuse or close them straight away. */
export async function snapshotInputs(
  inputs: unknown,
  kinds: Fields,
  capture: CaptureImage,
  owned: Owned,
): Promise<Record<string, unknown>> {
  checkInputNames(inputs, kinds);
  // All settle before a failure is thrown, so that `owned` is complete and can be released.
  const results = await Promise.allSettled(
    fieldsOf(kinds).map(async ({ name, kind }) => {
      try {
        const copy = (part: unknown, base: string): unknown =>
          (base === 'image' && capture(part, owned)) || copyPart(part, base, owned);
        return [name, await mapParts(own(inputs, name), kind, copy)];
      } catch (thrown) {
        throw locate(thrown, { input: name }, 'invalid-input', 'Pass plain data, typed arrays and images.');
      }
    }),
  );
  return Object.fromEntries(
    results.map((result) => {
      if (result.status === 'rejected') throw result.reason;
      return result.value;
    }),
  );
}

/** `instanceof` fails for a value from another frame, or from a test runner's sandbox. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

function copyPart(part: unknown, kind: string, owned: Owned): unknown {
  if (tagOf(part) === 'Promise') throw failure('invalid-input', 'This is a promise.', 'Await it first.');
  if (!['image', 'tensor', 'vector'].includes(kind)) return structuredClone(part);
  if (tagOf(part) === 'URL') return String(part);
  if (tagOf(part) === 'ArrayBuffer') return copyView(new Uint8Array(part as ArrayBuffer), owned);
  if (isTypedArray(part)) return copyView(part, owned);
  if (!isRecord(part) || !isTypedArray(part.data)) return structuredClone(part);
  // ImageData keeps its size in getters, which a spread would miss.
  const { width, height } = part;
  return { ...(width !== undefined && { width, height }), ...part, data: copyView(part.data, owned) };
}

function isTypedArray(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && 'length' in value;
}

/** Cloning a view would copy its whole buffer, and a Node Buffer's own `slice` does not copy at all. */
function copyView(view: Uint8Array, owned: Owned): Uint8Array {
  const copy = view instanceof Uint8Array ? new Uint8Array(view) : (view as Uint8Array).slice();
  owned.push(copy.buffer as ArrayBuffer);
  return copy;
}
