// TensorFlow.js trusts a layers model's topology: it allocates whatever that says, and waits for ever for a missing layer.

import { failure, isRecord, sizeOf } from '@inferloom/core';
import type { TfjsModel } from '@inferloom/formats/runnable';
import { layers } from '@tensorflow/tfjs-layers';

const damaged = (reason: string): Error => failure('invalid-model', reason, 'Get model.json again, or save it anew.');

/** Refuses a model, at any depth, whose layers cannot all be called in some order. */
export function checkLinks(topology: unknown): void {
  if (typeof topology !== 'object' || topology === null) return;
  for (const member of Object.values(topology)) checkLinks(member);
  const { layers: listed } = topology as { layers?: unknown };
  const linked = Array.isArray(listed) ? listed.filter((layer) => isRecord(layer) && callsOf(layer)) : [];
  // An input, and a model that is used as a layer, have been called once already.
  const isCalledOnce = (layer: Record<string, unknown>): boolean =>
    /^(InputLayer|Model|Functional|Sequential)$/.test(String(layer.class_name ?? layer.className));
  const made = new Map<unknown, number>(linked.map((layer) => [layer.name, Number(isCalledOnce(layer))]));
  if (made.size < linked.length) throw damaged('Two of its layers have the same name.');
  const isMade = (link: unknown): boolean => Array.isArray(link) && link[1] < (made.get(link[0]) ?? -Infinity);

  let waiting = linked.flatMap((layer) => callsOf(layer)?.map((links) => ({ name: layer.name, links })) ?? []);
  while (waiting.length > 0) {
    const left = waiting.filter(({ name, links }) => {
      // TensorFlow.js reports any other form itself.
      if (!Array.isArray(links) || links.length === 0) return false;
      return !(links.every(isMade) && made.set(name, (made.get(name) as number) + 1));
    });
    if (left.length === waiting.length) throw damaged(`Nothing gives the layer "${left[0]?.name}" its input.`);
    waiting = left;
  }
}

function callsOf(layer: Record<string, unknown>): unknown[] | undefined {
  const calls = layer.inbound_nodes ?? layer.inboundNodes;
  return Array.isArray(calls) ? calls : undefined;
}

/** While `load` runs, layers may make no more weights than the files hold. No other load may run beside it. */
export async function withinWeights<T>({ weightSpecs }: TfjsModel, load: () => Promise<T>): Promise<T> {
  const layer = layers.Layer.prototype as unknown as { addWeight(name: string, shape: number[]): unknown };
  const { addWeight } = layer;
  let left = (weightSpecs as { shape: number[] }[]).reduce((sum, { shape }) => sum + sizeOf(shape), 0);
  layer.addWeight = function (this: { name: string }, ...given) {
    const [name, shape] = given;
    left -= Math.abs(sizeOf(shape));
    if (left >= 0) return addWeight.apply(this, given);
    throw damaged(`The layer "${this.name}" has a ${name} of [${shape}], which its weight files do not hold.`);
  };
  return load().finally(() => {
    layer.addWeight = addWeight;
  });
}
