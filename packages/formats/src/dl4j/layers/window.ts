import * as g from '@inferloom/graph/build';
import { unsupported, type Value, type Window } from '@inferloom/graph/build';
import type { Settings } from '../settings';

/** The window of a convolution or pool on channels-first `x`. A layer of one dimension stores two. */
export function windowOf(x: Value, settings: Settings): Window {
  const listed = (key: string): number[] => settings.integers(key, []).slice(0, x.shape.length - 2);
  const [kernel, strides, dilations] = [listed('kernelSize'), listed('stride'), listed('dilation')];
  const mode = settings.choice('convolutionMode', ['Truncate', 'Strict', 'Same', 'Causal'], 'Truncate');
  if (mode === 'Same') return g.windowOn(x, kernel, { strides, dilations, padding: 'same_upper' });
  if (mode !== 'Causal')
    return g.windowOn(x, kernel, { strides, dilations, before: listed('padding'), after: listed('padding') });
  if (!settings.type.startsWith('Convolution1D')) unsupported('the convolutionMode "Causal" on this layer');
  const before = kernel.map((length) => (length - 1) * (dilations[0] ?? 1));
  return g.windowOn(x, kernel, { strides, dilations, before });
}

export const kernelOf = ({ slides }: Window): number[] => slides.map(({ kernel }) => kernel);
