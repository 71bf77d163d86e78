// MediaPipe's .task files are zips of models, and so is a download from Teachable Machine.

import { failure, quoted } from '@inferloom/core';
import { unsupported } from '@inferloom/graph/errors';
import { Zip } from '../zip';

export interface Bundled {
  bytes: Uint8Array;
  /** The `labels.txt` beside a sole model. */
  labels?: Uint8Array;
}

const MAX_INNER_BUNDLES = 16;

const stemsOf = (zip: Zip, extension: string): string[] =>
  zip.names.filter((name) => name.endsWith(extension)).map((name) => name.slice(0, -extension.length));

const modelsIn = (zip: Zip, prefix = ''): [name: string, read: () => Uint8Array][] =>
  stemsOf(zip, '.tflite').map((stem) => [prefix + stem, () => zip.read(`${stem}.tflite`)]);

/** The model that `tags` names, or the only one. A model in an inner bundle is named `bundle/model`. */
export function openBundle(bytes: Uint8Array, tags: string[] = []): Bundled {
  const zip = new Zip(bytes);
  const inner = stemsOf(zip, '.task');
  if (inner.length > MAX_INNER_BUNDLES) unsupported(`a bundle of ${inner.length} bundles`);
  const nested = inner.flatMap((stem) => modelsIn(new Zip(zip.read(`${stem}.task`)), `${stem}/`));
  const models = new Map([...modelsIn(zip), ...nested]);
  const names = [...models.keys()];
  if (names.length === 0) unsupported('a bundle with no .tflite file');

  const isSole = names.length === 1;
  const asked = tags.map((tag) => tag.replace(/\.tflite$/, '')).join();
  const read = models.get(isSole && !asked ? String(names) : asked);
  if (read) return { bytes: read(), labels: isSole && zip.has('labels.txt') ? zip.read('labels.txt') : undefined };
  const reason = `it holds ${isSole ? 'the model' : 'the models'} ${quoted(names)}${asked && `, but no "${asked}"`}.`;
  throw failure('invalid-config', reason, `Choose one with "graph", as in { "tags": ["${names[0]}"] }.`);
}
