import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fitsShape } from '../../../packages/core/src/values/tensor';
import { TRANSLATORS } from '../../../packages/formats/src/openvino/layers/all';
import { lacking, needs } from '../../support/paths';
import { recordedCases } from './recorded-cases';
import { engines, expectOutputs, portsOf, readRunnable, runOnce } from './run';

const records = lacking('python', 'slow') ? [] : await recordedCases();
const runners = records.length > 0 ? Object.entries(await engines()) : [];

test('every layer type that is translated has a case', (context) => {
  needs(context, 'python', 'slow');
  const xml = records.map(({ path }) => readFileSync(path, 'utf8').toLowerCase()).join();
  expect([...TRANSLATORS.keys()].filter((type) => !xml.includes(`type="${type.toLowerCase()}"`))).toEqual([]);
});

for (const { name, path, free, tolerance, isReshaped, runs, ...ports } of records) {
  test(`as OpenVINO: ${name}`, async () => {
    const [{ inputs, outputs }] = runs;
    const shapesWith = (freed) =>
      Object.fromEntries(
        ports.inputs.map(({ name, shape }) => [
          name,
          shape.map((length, axis) => (freed.includes(axis) ? null : length)),
        ]),
      );

    const fixed = await readRunnable(path, isReshaped ? { shapes: shapesWith([]) } : {});
    expect(portsOf(fixed.inputs)).toEqual(ports.inputs);
    expect(portsOf(fixed.outputs)).toEqual(ports.outputs);
    const freed = await readRunnable(path, { shapes: shapesWith(free) });
    for (const port of freed.outputs) expect(fitsShape(outputs[port.name].shape, port), `${port.shape}`).toBe(true);

    for (const [label, engine] of runners) {
      expectOutputs(await runOnce(engine, fixed, inputs), outputs, tolerance, label);
      expectOutputs(await runOnce(engine, freed, inputs), outputs, tolerance, `${label}, with free axes`);
    }
  });
}
