import { expect } from 'vitest';
import { expectOutputs, runOnce } from '../openvino/run';
import { byName } from './recorded';

export async function expectAsKeras(engine, runnable, { file, runs }, tolerance = 1e-5) {
  for (const { inputs, outputs } of runs) {
    expect(runnable.outputs, file).toHaveLength(outputs.length);
    const results = await runOnce(engine, runnable, byName(runnable.inputs, inputs));
    expectOutputs(results, byName(runnable.outputs, outputs), tolerance, file);
  }
}
