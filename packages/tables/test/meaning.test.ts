// A table is scored as it is meant, or not at all.
import { rmSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { model, pmml, tag } from '../../../test/oracles/pmml/written';
import { needs } from '../../../test/support/paths';
import { tinyModels } from '../../../test/support/tiny-models';
import { workspace } from './command';

const line = tag('RegressionTable', { intercept: 1 }, tag('NumericPredictor', { name: 'x', coefficient: 2 }));
const fields = ['x', 'y', 'n', 'colour', 'grade', 'flag'];
const { folder, write, run } = workspace({
  // y = 2x + 1, as is the PMML.
  'affine.onnx': tinyModels()['affine.onnx'],
  'line.pmml': pmml(model('RegressionModel', 'amount', {}, line)),
  'abc.csv': 'a,b,c\n1,2,3\n',
  'cab.csv': 'C,A,B\n3,1,2\n',
  'mixed.jsonl': '{"c":3,"a":1,"b":2}\n{"b":2,"c":3,"a":1}\n',
  'records.json': {
    inputs: { row: 'json' },
    models: { m: './affine.onnx' },
    steps: {
      x: { use: 'table.toTensor', in: { rows: 'row' } },
      run: { use: 'model.run', with: { model: 'm' }, in: { input: 'x.tensor' } },
    },
    outputs: { y: 'run.y' },
  },
  'tensors.json': {
    inputs: Object.fromEntries(fields.map((name) => [name, 'tensor'])),
    models: { m: './line.pmml' },
    steps: {
      run: { use: 'model.run', with: { model: 'm' }, in: Object.fromEntries(fields.map((name) => [name, name])) },
    },
    outputs: { amount: 'run.output' },
  },
  'scored.json': {
    inputs: { row: 'json' },
    models: { m: './line.pmml' },
    steps: { s: { use: 'table.score', with: { model: 'm' }, in: { rows: 'row' } } },
    outputs: { result: 's.rows' },
  },
});
afterAll(() => rmSync(folder, { recursive: true }));
const slow = (name, body) => test(name, (context) => needs(context, 'slow') ?? body());

slow('M14: equal rows give equal scores, whatever the order of their columns', async () => {
  write('abd.csv', 'a,b,d\n1,2,3\n');
  const tensors = await run('affine.onnx abc.csv cab.csv mixed.jsonl abd.csv');
  expect(tensors).toEqual({
    status: 1,
    stdout: `y_0,y_1,y_2,error\n${'3,5,7,\n'.repeat(4)}`,
    stderr: expect.stringMatching(/abd\.csv: The table has no column "c"/),
  });
  const records = await run('records.json abc.csv cab.csv mixed.jsonl --to jsonl');
  expect(records.stdout).toBe('{"y":[3,5,7]}\n'.repeat(4));
});

slow('M15: an id never takes the place of a damaged column', async () => {
  const result = await run('affine.onnx -', 'id,a,b,c\n7,1,?,3\n8,1,?,3\n');
  expect(result).toEqual({ status: 1, stdout: '', stderr: expect.stringMatching(/4 values.*"b" has no number/) });
  const { stdout } = await run('affine.onnx - --keep id', 'id,a,b,c\n7,1,?,3\n8,1,nan,3\n9,1,2,3\n');
  expect(stdout).toMatch(/\n7,,,,.*not a number.*\n8,,,,.*--missing.*\n9,3,5,7,\n$/);
});

slow('M16: an empty cell is an error in its row only where the model has no rule for it', async () => {
  const table = 'x,y,n,colour,grade,flag\n1,,1,red,low,true\n,1,1,red,low,true\n2,1,1,red,low,true\n';
  for (const target of ['line.pmml', 'scored.json', 'tensors.json --missing NaN']) {
    const { status, stdout } = await run(`${target} -`, table);
    expect(stdout).toMatch(/^amount,error\n3,\n,"line 3 \(invalid-input\): .*""x"" is missing.*\n5,\n$/);
    expect(status).toBe(1);
  }
});
