import { isRecord, type Preprocessing } from '@inferloom/core';
import { takesRawPixels } from '@inferloom/graph/analyses/raw-pixels';
import type { Runnable } from '../runnable';

/**
 * A publisher's mean and scale are those of training. An export that takes whole numbers, or that scales its own
 * pixels, has them built in, and they must not be applied twice.
 */
export function fitToInput(published: Preprocessing | undefined, runnable: Runnable): Preprocessing | undefined {
  if (!published) return undefined;
  const scalesPixels = runnable.format === 'onnx' && takesRawPixels(runnable.graph);
  if (takesFloats(runnable) && !scalesPixels) return published;
  return { ...published, mean: [0], scale: [1] };
}

function takesFloats(runnable: Runnable): boolean {
  if (runnable.format === 'onnx') {
    const picture = runnable.inputs.find(({ shape }) => shape?.length === 4) ?? runnable.inputs[0];
    return picture?.type.startsWith('float') ?? true;
  }
  const { node } = runnable.json.modelTopology as { node?: unknown };
  const inputs = [node].flat().filter((each) => isRecord(each) && each.op === 'Placeholder');
  return inputs.length === 0 || JSON.stringify(inputs).includes('"DT_FLOAT"');
}
