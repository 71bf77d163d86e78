// Joining along the tokens: a class token before the patches, or a detector's heads into one list of anchors.

import { axisIn } from '@inferloom/graph/ops/dims';
import { BATCH, type Factor, HEIGHT, isChannels, WIDTH } from '../../program/views';
import { addLayer, packed } from './layers';
import { inferOutput } from './reference';
import { importOf } from './tensors';
import type { Lowering, MapValue, Value } from './values';
import { allChannels, channelsIn, isAlike, viewOf } from './views';

/** For three axes, of which the first is the batch. A pixel may hold several tokens. */
export const joinTokens: Lowering = (node) => {
  const { builder, inputs, attributes } = node;
  if (!inputs.some((value) => value?.kind === 'map') || inferOutput(node, 'always')?.shape.length !== 3)
    return undefined;
  const axis = axisIn(3, attributes.axis as number);
  if (axis === 0) return undefined;

  /** As [batch, tokens, channels]. */
  function partOf(given: Value): MapValue | undefined {
    const value = given.kind === 'map' ? given : importOf(builder, given, axis === 1 ? 'nhwc' : 'nchw');
    if (!value) return undefined;
    const [batch = [], tokens = [], channels = []] = [0, axis, 3 - axis].map((at) => value.axes[at]);
    const pixels = viewOf(value.map, [[BATCH], [HEIGHT, WIDTH]]).axes as [Factor[], Factor[]];
    const fits = isAlike([batch, tokens.slice(0, pixels[1].length)], pixels) && channels.every(isChannels);
    return fits ? packed(builder, { ...value, axes: [batch, tokens, channels] }) : undefined;
  }
  const parts = (inputs as Value[]).map(partOf).filter((part) => part !== undefined);
  const [first, ...rest] = parts;
  if (!first || parts.length < inputs.length) return undefined;
  const channels = channelsIn(first.axes[2] ?? []);
  const counts = parts.map(({ map }) => map.channels / channels);
  const map = addLayer(
    builder,
    { kind: 'sequence', input: first.map, rest: rest.map((part) => part.map), counts },
    channels,
  );
  const [tokens, own] = [[HEIGHT], [allChannels(map)]];
  return viewOf(map, axis === 1 ? [[BATCH], tokens, own] : [[BATCH], own, tokens]);
};
