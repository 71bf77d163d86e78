import type { Value, Window } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import type { Attributes } from '../../attributes';

export function readWindow(attributes: Attributes, x: Value, kernel: number[]): Window {
  const choices = ['explicit', 'notset', 'valid', 'same_upper', 'same_lower'] as const;
  const mode = attributes.text('auto_pad', '') ? attributes.choice('auto_pad', choices) : 'explicit';
  const [strides, dilations, before, after] = ['strides', 'dilations', 'pads_begin', 'pads_end'].map((name) =>
    attributes.integers(name, []),
  );
  if (mode === 'explicit' || mode === 'notset') return g.windowOn(x, kernel, { strides, dilations, before, after });
  return g.windowOn(x, kernel, { strides, dilations, padding: mode === 'valid' ? 'explicit' : mode });
}
