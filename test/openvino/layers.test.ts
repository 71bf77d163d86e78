import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fitsShape } from '../../packages/core/src/values/tensor';
import { TRANSLATORS } from '../../packages/formats/src/openvino/layers/all';
import { lacking, needs } from '../support/paths';
import { cached, parseRecords, python } from './oracle';
import { engines, expectOutputs, portsOf, readProgram, runOnce } from './run';

const folder = lacking('python', 'slow')
  ? undefined
  : await cached('cases', ['record_cases.py', 'cases'], (draft) => python('record_cases.py', [draft]));
const records = folder ? parseRecords(readFileSync(join(folder, 'records.json'), 'utf8')) : [];
const runners = folder ? Object.entries(await engines()) : [];

test('every layer type that is translated has a case', (context) => {
  needs(context, 'python', 'slow');
  const xml = records.map(({ path }) => readFileSync(join(folder, path), 'utf8').toLowerCase()).join();
  expect(Object.keys(TRANSLATORS).filter((type) => !xml.includes(`type="${type.toLowerCase()}"`))).toEqual([]);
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

    const fixed = await readProgram(join(folder, path), isReshaped ? { shapes: shapesWith([]) } : {});
    expect(portsOf(fixed.inputs)).toEqual(ports.inputs);
    expect(portsOf(fixed.outputs)).toEqual(ports.outputs);
    const freed = await readProgram(join(folder, path), { shapes: shapesWith(free) });
    for (const port of freed.outputs) expect(fitsShape(outputs[port.name].shape, port), `${port.shape}`).toBe(true);

    for (const [label, engine] of runners) {
      expectOutputs(await runOnce(engine, fixed, inputs), outputs, tolerance, label);
      expectOutputs(await runOnce(engine, freed, inputs), outputs, tolerance, `${label}, with free axes`);
    }
  });
}
