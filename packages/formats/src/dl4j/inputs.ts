import { failure, type ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Named, unknown, within } from '@inferloom/graph/build';
import { reshaped, type Shape } from '../shapes';
import { entryOf } from '../tables';
import { translatorOf } from './layers/all';
import type { Network } from './network';
import type { Settings } from './settings';

const inputShapes = (settings: Settings, after: Shape[]): Shape[] =>
  translatorOf(settings).inputShapes(settings, after, inputShapes);

/** The shapes that suit both readers of a value. */
function mergeShapes(some: Shape[], others: Shape[]): Shape[] {
  const both = some.flatMap((shape) =>
    others
      .filter(({ length }) => length === shape.length)
      .map((other) => shape.map((each, axis) => each ?? other[axis] ?? null)),
  );
  return both.length > 0 ? both.slice(0, 2) : some.length > 0 ? some : others;
}

/** Works back from the outputs to the shapes that each input may have. */
function possibleShapes({ vertices }: Network): Map<string, Shape[]> {
  const wanted = new Map<string, Shape[]>();
  for (const { name, label, sources, stages } of vertices.toReversed()) {
    const shapes = within(label, () =>
      stages.reduceRight((after, stage) => inputShapes(stage, after), wanted.get(name) ?? []),
    );
    for (const source of sources) wanted.set(source, mergeShapes(shapes, wanted.get(source) ?? []));
  }
  return wanted;
}

/** All are floats, and share one batch. */
export function inputsOf(network: Network, { shapes = {} }: ReadOptions): Named[] {
  const possible = possibleShapes(network);
  const declared = network.inputs.map((name) => {
    const [given, own = []] = [entryOf(shapes, name) ?? shapes['*'], possible.get(name)];
    return { name, shape: own.find(({ length }) => length === given?.length) ?? own[0] };
  });
  const batch = unknown();
  return reshaped(declared, shapes).map((shape, index) => {
    const name = network.inputs[index] as string;
    if (!shape?.length) {
      const remedy = `Give the model "shapes", such as { ${name}: [null, 10] }.`;
      throw failure('invalid-config', `Nothing in the network tells the shape of its input "${name}".`, remedy);
    }
    return { name, value: g.placeholder('float32', shape, batch) };
  });
}
