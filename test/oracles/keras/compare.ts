import { expect } from 'vitest';
import { expectOutputs, runOnce } from '../openvino/run';
import { byName } from './recorded';

export async function expectAsKeras(engine, program, { file, runs }, tolerance = 1e-5) {
  for (const { inputs, outputs } of runs) {
    expect(program.outputs, file).toHaveLength(outputs.length);
    const results = await runOnce(engine, program, byName(program.inputs, inputs));
    expectOutputs(results, byName(program.outputs, outputs), tolerance, file);
  }
}
