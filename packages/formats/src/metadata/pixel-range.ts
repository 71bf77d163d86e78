import { isRecord, type Preprocessing, type Program } from '@inferloom/core';
import { takesRawPixels } from '../onnx/raw-pixels';

/**
 * A publisher's mean and scale are those of training. An export that takes whole numbers, or that scales its own
 * pixels, has them built in, and they must not be applied twice.
 */
export function fitToInput(published: Preprocessing | undefined, program: Program): Preprocessing | undefined {
  if (!published || (takesFloats(program) && !takesRawPixels(program))) return published;
  return { ...published, mean: [0], scale: [1] };
}

function takesFloats(program: Program): boolean {
  if (program.format === 'onnx') {
    const picture = program.inputs.find(({ shape }) => shape?.length === 4) ?? program.inputs[0];
    return picture?.type.startsWith('float') ?? true;
  }
  const { node } = program.json.modelTopology as { node?: unknown };
  const inputs = [node].flat().filter((each) => isRecord(each) && each.op === 'Placeholder');
  return inputs.length === 0 || JSON.stringify(inputs).includes('"DT_FLOAT"');
}
