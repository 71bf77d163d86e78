import { invalid } from '@inferloom/graph/errors';
import type { Layer } from './document';

/** Sorts layers so that each comes after those that feed it. */
export function inRunningOrder(layers: Layer[]): Layer[] {
  const waiting = new Map(layers.map((layer) => [layer, layer.sources.length]));
  const ordered = layers.filter(({ sources }) => sources.length === 0);
  for (const layer of ordered) {
    waiting.delete(layer);
    for (const reader of layer.readers) {
      const left = (waiting.get(reader) as number) - 1;
      waiting.set(reader, left);
      if (left === 0) ordered.push(reader);
    }
  }
  const [stuck] = waiting.keys();
  return stuck ? invalid(`the layer "${stuck.name}" is in a cycle, or after one`) : ordered;
}
