import type { Value } from '@inferloom/graph/build/value';
import type { Window } from '@inferloom/graph/build/window';
import { windowOn } from '@inferloom/graph/build/window';
import { unsupported } from '@inferloom/graph/errors';
import type { Settings } from '../settings';

/** The window of a convolution or pool on channels-first `x`. A layer of one dimension stores two. */
export function windowOf(x: Value, settings: Settings): Window {
  const listed = (key: string): number[] => settings.integers(key, []).slice(0, x.shape.length - 2);
  const [kernel, strides, dilations] = [listed('kernelSize'), listed('stride'), listed('dilation')];
  const mode = settings.choice('convolutionMode', ['Truncate', 'Strict', 'Same', 'Causal'], 'Truncate');
  if (mode === 'Same') return windowOn(x, kernel, { strides, dilations, padding: 'same_upper' });
  if (mode !== 'Causal')
    return windowOn(x, kernel, { strides, dilations, before: listed('padding'), after: listed('padding') });
  if (!settings.type.startsWith('Convolution1D')) unsupported('the convolutionMode "Causal" on this layer');
  const before = kernel.map((length) => (length - 1) * (dilations[0] ?? 1));
  return windowOn(x, kernel, { strides, dilations, before });
}

export const kernelOf = ({ slides }: Window): number[] => slides.map(({ kernel }) => kernel);
