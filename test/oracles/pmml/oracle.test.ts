import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { toOnnxFile } from '../../../packages/formats/src/onnx/write';
import { DATA, needs } from '../../support/paths';
import { engines } from '../openvino/run';
import { filesIn, jpmml, trainedModels } from './jpmml';
import { differences, rowsFor } from './rows';
import { read, score, toleranceFor } from './score';
import { WRITTEN } from './written';

const ROWS = 300;
/** These go on with a function's missing result, as the standard says, where JPMML throws and so gives no answer. */
const TAKE_MISSING = ['engineered.pmml', 'expressions.pmml'];
const timeout = 300_000;

/** Gives the names of the files that JPMML refuses, as we must too. */
async function expectAsJpmml(paths, oddShare) {
  const requests = paths.map((path) => ({ path, rows: rowsFor(readFileSync(path), ROWS, oddShare) }));
  const [answers, both] = await Promise.all([jpmml('score', requests), engines()]);
  const refused = [];
  for (const [index, { path, rows }] of requests.entries()) {
    const [content, name, { results, refusal }] = [readFileSync(path), basename(path), answers[index]];
    if (refusal || results.every(({ _error }) => _error)) {
      refused.push(name);
      await expect
        .soft(read(content), `${name}: ${refusal ?? results[0]._error}`)
        .rejects.toMatchObject({ code: 'invalid-model' });
      continue;
    }
    const scored = results.filter((result) => !result._error && Object.values(result)[0] !== null);
    expect.soft(scored.length, `${name}: rows with a result`).toBeGreaterThan(ROWS / 5);
    for (const [engineName, engine] of Object.entries(both)) {
      const wrong = await score(engine, content, rows).then(
        (got) => differences(got, results, rows, toleranceFor(content), TAKE_MISSING.includes(name)),
        (error) => [error.message],
      );
      expect.soft(wrong.length, `${name} on ${engineName}: ${JSON.stringify(wrong[0])}`).toBe(0);
    }
  }
  return refused;
}

function saved(context, files) {
  const folder = mkdtempSync(join(tmpdir(), 'pmml-'));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, xml] of Object.entries(files)) writeFileSync(join(folder, `${name}.pmml`), xml);
  return filesIn(folder, '.pmml');
}

test('models of scikit-learn, statsmodels, XGBoost and LightGBM score as in JPMML', { timeout }, async (context) => {
  needs(context, 'python', 'jdk', 'slow');
  const paths = await trainedModels();
  expect(paths.length).toBeGreaterThan(30);
  expect(await expectAsJpmml(paths)).toEqual([]);
});

test('every strategy, link, activation and function scores as in JPMML', { timeout }, async (context) => {
  needs(context, 'python', 'jdk', 'slow');
  expect(await expectAsJpmml(saved(context, WRITTEN), 0.1)).toEqual([]);
});

test("Konduit's samples score as in JPMML", { timeout }, async (context) => {
  needs(context, 'data', 'python', 'jdk', 'slow');
  const paths = filesIn(join(DATA, 'konduit/serving/pmml'), '.xml');
  const files = Object.fromEntries(paths.map((path) => [basename(path, '.xml'), readFileSync(path, 'utf8')]));
  expect(Object.keys(files)).toHaveLength(16);
  // Two files have had "dataType" replaced throughout. Of those, audit has no inputs and no trees either.
  files.mended = files.iris.replaceAll('jsonInputType', 'dataType');
  // KNIME leaves this out, and JPMML then gives the same classes for every row.
  const knime = files.ensemble_iris_svm;
  files.ensemble_iris_svm = knime.replaceAll('<SupportVectorMachineModel', '$& classificationMethod="OneAgainstOne"');
  expect(toOnnxFile((await read(knime)).runnable).bytes).toEqual(
    toOnnxFile((await read(files.ensemble_iris_svm)).runnable).bytes,
  );
  expect((await expectAsJpmml(saved(context, files))).sort()).toEqual(['audit.pmml', 'iris.pmml']);
});
