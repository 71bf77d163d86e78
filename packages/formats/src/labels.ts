import { failure, isRecord } from '@inferloom/core';
import { parseJson } from './format';

const MAX_CLASSES = 1_000_000;
const REMEDY = 'Give one label a line, a JSON list, or a JSON map from index to label.';

/** Reads class names from UTF-8 text with one a line, or from JSON. */
export function readLabels(bytes: Uint8Array, address: string): string[] {
  const text = new TextDecoder().decode(bytes);
  if (/[\0\uFFFD]/.test(text)) throw failure('invalid-model', `${address} is not UTF-8 text.`, 'Save it as UTF-8.');
  if (/^\s*(\{|\[\s*")/.test(text)) return labelsFromJson(parseJson(bytes, address), address);
  const labels = text
    .split(/\r\n|\r|\n/)
    .map((line) => line.trim())
    .filter(Boolean);
  if (labels.length === 0) throw failure('invalid-model', `${address} holds no labels.`, REMEDY);
  return labels;
}

/** A list, a map from index to name or to `[id, name]`, or a transformers config with `id2label`. */
export function labelsFromJson(json: unknown, address: string): string[] {
  const table = isRecord(json) && json.id2label ? json.id2label : json;
  const labels: string[] = [];
  for (const [key, entry] of Object.entries(table as object)) {
    const label: unknown = Array.isArray(entry) ? entry.at(-1) : entry;
    if (!/^\d+$/.test(key) || Number(key) >= MAX_CLASSES || typeof label !== 'string') {
      throw failure('invalid-model', `In ${address}, "${key}" is not the index of a label.`, REMEDY);
    }
    labels[Number(key)] = label;
  }
  return Array.from(labels, (label, index) => label ?? String(index));
}
