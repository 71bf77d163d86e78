import type { ReadOptions } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { type Budget, count, type Value } from '@inferloom/graph/build';
import type { Shape } from '../../shapes';
import type { Parameters } from '../parameters';
import type { Settings } from '../settings';

export interface Context {
  settings: Settings;
  /** The first of `inputs`. Only a vertex has more. */
  x: Value;
  inputs: Value[];
  parameters: Parameters;
  budget: Budget;
  savedWith: ReadOptions['savedWith'];
  /** The network's inputs. */
  fed: Map<string, Value>;
  /** [batch, time]: 1 for the steps that count. Only a MaskZeroLayer makes one. */
  mask?: Value;
  /** Translates a layer that this one wraps. */
  inner(settings: Settings, x: Value, mask?: Value): Value;
}

/**
 * A zip does not store its inputs' shapes, so each layer says what it takes, given what the layers after it do.
 * The first shape is the usual one, and DL4J takes the others too.
 */
export type InputShapes = (
  settings: Settings,
  after: Shape[],
  inner: (settings: Settings, after: Shape[]) => Shape[],
) => Shape[];

/** How a layer, vertex or preprocessor is translated. */
export interface LayerTranslator {
  inputShapes: InputShapes;
  build(context: Context): Value;
}

export type LayerTranslators = Record<string, LayerTranslator>;

export const anyOfRank = (rank: number): Shape => count(rank).map(() => null);

/** A layer with no weights may have a size of 0, for "not set". */
export const widthOf = (settings: Settings): number | null => settings.count('nIn', 0) || null;

export const same: InputShapes = (_, after) => after;
export const sameRank: InputShapes = (_, after) => after.slice(0, 1).map(({ length }) => anyOfRank(length));
export const rows: InputShapes = (settings) => [[null, widthOf(settings)]];

/** `nIn` channels, in the layout that `formatKey` names. */
export const channels =
  (rank: number, formatKey: string): InputShapes =>
  (settings) => [anyOfRank(rank).with(settings.isChannelsLast(formatKey) ? -1 : 1, widthOf(settings))];

/** For a layer that keeps the channels, and changes the other lengths. */
export const resized =
  (rank: number, formatKey = ''): InputShapes =>
  (settings, after) => {
    const axis = settings.isChannelsLast(formatKey) ? -1 : 1;
    return [anyOfRank(rank).with(axis, after.find(({ length }) => length === rank)?.at(axis) ?? null)];
  };

/** Does channels-first work on the input, in whichever layout `formatKey` names. */
export function inLayout({ x, settings }: Context, rank: number, formatKey: string, work: (x: Value) => Value): Value {
  return g.inChannelsFirst(g.ofRank(x, rank), work, !settings.isChannelsLast(formatKey));
}

/** A layer that keeps the channels. With no `formatKey`, it is channels-first whatever its input. */
export const spatial = (
  rank: number,
  formatKey: string,
  work: (x: Value, settings: Settings) => Value,
): LayerTranslator => ({
  inputShapes: resized(rank, formatKey),
  build: (context) => inLayout(context, rank, formatKey, (x) => work(x, context.settings)),
});
