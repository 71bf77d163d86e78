import { failure, isRecord } from '@inferloom/core';
import { decodeText } from '@inferloom/core/text-file';
import { parseJson } from './format';

const MAX_CLASSES = 1_000_000;
/** On any line, so that JSON under a comment is refused and not read as names. "[background]" is a name. */
const OPENS_JSON = /^[ \t]*(\{|\[\s*["'[{\]\d])|\{[ \t]*$/m;
const REMEDY = 'Give one label a line, a JSON list, or a JSON map from index to label.';

/** Reads class names from UTF-8 text with one a line, or from JSON. */
export function readLabels(bytes: Uint8Array, address: string): string[] {
  const text = decodeText(bytes, address, 'invalid-model');
  if (OPENS_JSON.test(text)) return labelsFromJson(parseJson(bytes, address), address);
  const labels = text
    .trimEnd()
    .split(/\r*\n|\r/, MAX_CLASSES + 1)
    .map((line) => line.trim());
  if (labels.length > MAX_CLASSES) throw failure('invalid-model', `${address} has over ${MAX_CLASSES} labels.`, REMEDY);
  if (!labels.some(Boolean)) throw failure('invalid-model', `${address} holds no labels.`, REMEDY);
  // Some lists hold an unused class's place with an empty line, and a wrong guess would shift every later name.
  const empty = labels.indexOf('');
  if (empty < 0) return withoutIndices(labels, address);
  const reason = `Line ${empty + 1} of ${address} is empty.`;
  throw failure('invalid-model', reason, 'Remove it or, if it stands for a class, give that class a name.');
}

/** Teachable Machine and Coral write each class as "0 Name". Numbers that do not rise from 0 are part of the names. */
function withoutIndices(lines: string[], address: string): string[] {
  const pairs = lines.map((line) => /^(\d+)(?::?\s+|:(?=\D))(.+)/.exec(line)?.slice(1) ?? []);
  const isIndexed = pairs.every(([index], i) => (i === 0 ? index === '0' : Number(index) > Number(pairs[i - 1]?.[0])));
  return isIndexed ? labelsFromJson(Object.fromEntries(pairs), address) : lines;
}

/** A list, a map from index to name or to `[id, name]`, or a transformers config with `id2label`. */
export function labelsFromJson(json: unknown, address: string): string[] {
  const table = isRecord(json) && json.id2label ? json.id2label : json;
  if (typeof table !== 'object' || Object.keys(table ?? {}).length === 0) {
    throw failure('invalid-model', `${address} holds no labels.`, REMEDY);
  }
  const labels: string[] = [];
  for (const [key, entry] of Object.entries(table as object)) {
    const label: unknown = Array.isArray(entry) ? entry.at(-1) : entry;
    if (!/^\d+$/.test(key) || Number(key) >= MAX_CLASSES) {
      throw failure('invalid-model', `In ${address}, "${key}" is not the index of a label.`, REMEDY);
    }
    if (typeof label !== 'string') throw failure('invalid-model', `In ${address}, label ${key} is not text.`, REMEDY);
    labels[Number(key)] = label;
  }
  return Array.from(labels, (label, index) => label ?? String(index));
}
