import { relative } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../../support/in-page';
import { DATA, lacking, ROOT } from '../../support/paths';
import { askOpenVino } from './oracle';
import { planesOf, rowsOf } from './pixels';
import { realModels } from './real-models';
import { recordedCases } from './recorded-cases';
import { BIN, smallNet } from './tiny-ir';

async function runInPage({ create }, { path, xml, bin, inputs }) {
  const given = xml && { source: new TextEncoder().encode(xml), files: { 'net.bin': Uint8Array.from(bin) } };
  const each = (value) => Object.fromEntries(Object.keys(inputs).map((name) => [name, value(name)]));
  const pipeline = await create({
    inputs: each(() => 'tensor'),
    models: { net: given || `${location.origin}/${path}` },
    steps: { net: { use: 'model.run', with: { model: 'net' }, in: each((name) => name) } },
    outputs: { y: 'net.output' },
  });
  const floats = (text) => new Float32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  const { y } = await pipeline.run(each((name) => ({ ...inputs[name], data: floats(inputs[name].data) })));
  return { shape: y.shape, data: [...y.data] };
}

const packed = (tensor) => ({ ...tensor, data: Buffer.from(tensor.data.buffer).toString('base64') });

async function expectAsOpenVino(inPage, { path, runs }) {
  for (const { inputs, outputs } of runs) {
    const given = Object.fromEntries(Object.entries(inputs).map(([name, tensor]) => [name, packed(tensor)]));
    const [{ shape, data }] = Object.values(outputs);
    const actual = await inPage(runInPage, { path: relative(ROOT, path), inputs: given });
    expect(actual).toEqual({ shape, data: [...data].map((value) => expect.closeTo(value, 4)) });
  }
}

test('a page runs an IR that it is given as bytes', async ({ inPage, consoleLines }) => {
  const pixels = packed({ type: 'float32', shape: [1, 1, 2, 2], data: Float32Array.of(1, -2, 3, 4) });
  const output = await inPage(runInPage, { xml: smallNet(), bin: [...BIN], inputs: { pixels } });
  expect(output).toEqual({ shape: [1, 8], data: [2.5, 0, 6.5, 8.5, 0, 2.5, 0, 0] });
  expect(consoleLines).toEqual([]);
});

/** A software adapter takes minutes to compile a detector's shaders. */
const lackingOn = ({ metadata }, ...needed) =>
  metadata.backend === 'wasm' ? lacking(...needed) : 'is too slow on a software adapter';

test("a page gives OpenVINO's detections, or none", async ({ inPage }, { project }) => {
  const why = lackingOn(project, 'python', 'slow');
  test.skip(Boolean(why), why);
  const cases = (await recordedCases()).filter(({ name }) =>
    /^detection_output {('confidence_threshold'.*)?},/.test(name),
  );
  expect(cases.map(({ runs }) => rowsOf(Object.values(runs[0].outputs)[0]).length)).toContain(0);
  for (const recorded of cases.slice(0, 2)) await expectAsOpenVino(inPage, recorded);
});

test("a page fetches a real detector's IR, and gives OpenVINO's rows", async ({ inPage, consoleLines }, {
  project,
}) => {
  const why = lackingOn(project, 'data', 'python', 'slow');
  test.skip(Boolean(why), why);
  const { detectorXml } = await realModels('fp16').catch((error) => {
    test.skip(error.code === 'download-failed', `needs the hub: ${error.reason}`);
    throw error;
  });
  const photo = await planesOf([`${DATA}/crews/groups/sts-106.jpg`], 300);
  const [recorded] = await askOpenVino([{ path: detectorXml, runs: [[photo]] }]);
  expect(rowsOf(recorded.runs[0].outputs.output).length).toBeGreaterThanOrEqual(7);
  await expectAsOpenVino(inPage, recorded);
  expect(consoleLines).toEqual([]);
});
