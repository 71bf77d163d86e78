import fc from 'fast-check';
import * as ort from 'onnxruntime-node';
import { describe, expect, test } from 'vitest';
import { compiledEngine } from '../../engines/src/compiled/engine';
import { decodeOnnx } from '../../formats/src/onnx/decode';
import { graphModel } from '../../graph/src/model';
import { encodingOf, judgeEpoch, mergeSummaries, settingsOf, startStopping, summarise } from '../src/index';
import { batchOf } from '../src/rows';
import { homes, trainHere } from './support';

/** The outputs that ONNX Runtime gives for records. */
async function score({ model, inputs }, rows) {
  const session = await ort.InferenceSession.create(model, { intraOpNumThreads: 1 });
  const feeds = inputs.map(({ name, kind, size }) => {
    const cells = rows.map((row) => row[name.replace(/_$/, '')]);
    if (kind === 'vector') return [name, new ort.Tensor('float32', cells.flat(), [rows.length, size])];
    return [name, new ort.Tensor(kind === 'text' ? 'string' : 'float64', cells, [rows.length])];
  });
  const outputs = await session.run(Object.fromEntries(feeds));
  await session.release();
  return Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, Array.from(data)]));
}

const accuracyOf = ({ label }, rows, key) =>
  rows.filter((row, i) => String(row[key]) === label[i]).length / rows.length;
const BANDS = { label: 'band', ignore: ['price'] };
const FRESH = homes(300, 2);

describe('the defaults', () => {
  test('learn classes from unscaled columns, with the rows sorted by label, and leave ids out', async () => {
    const sorted = homes(600).sort((a, b) => a.band.localeCompare(b.band));
    const trained = trainHere(
      sorted.map((row, id) => ({ ...row, id })),
      BANDS,
    );
    expect(trained.inputs.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
      'area number',
      'town text',
      'listed number',
      'storeys number',
    ]);
    expect(trained.notices).toEqual([expect.stringContaining('"id"'), expect.stringContaining('"reference"')]);
    const scores = await score(trained, FRESH);
    expect(accuracyOf(scores, FRESH, 'band')).toBeGreaterThan(0.96);
    expect(
      await score(
        trained,
        FRESH.map((row) => ({ ...row, storeys: 1e9 })),
      ),
    ).toEqual(scores);
  });

  test('learn an unscaled number, put an unseen category among the known, and give no answer for NaN', async () => {
    const trained = trainHere(homes(600), { label: 'price', ignore: ['band'] });
    const { value } = await score(trained, FRESH);
    const rmse = Math.hypot(...FRESH.map(({ price }, i) => price - value[i])) / Math.sqrt(FRESH.length);
    expect(rmse).toBeLessThan(3000);
    expect(Math.abs(Math.log(trained.heldOut.rmse / rmse))).toBeLessThan(0.5);
    const changes = [{ town: 'Leeds' }, { town: 'Atlantis' }, { town: 'Zürich' }, { area: Number.NaN }];
    const [low, unseen, high, none] = (
      await score(
        trained,
        changes.map((change) => ({ ...FRESH[0], ...change })),
      )
    ).value;
    expect([low + 30_000 < unseen, unseen < high - 30_000, none]).toEqual([true, true, Number.NaN]);
  });

  test('learn from 30 rows', async () => {
    const trained = trainHere(homes(30), BANDS);
    expect(accuracyOf(await score(trained, FRESH), FRESH, 'band')).toBeGreaterThan(0.7);
    const { label, probabilities } = await score(trained, [{ ...FRESH[0], area: Number.NaN }]);
    expect([label, probabilities]).toEqual([[''], Array(3).fill(Number.NaN)]);
  });
});

test.for(['relu', 'tanh', 'sigmoid'])('with %s, the file has the loss that training measured', async (activation) => {
  // Every kind of column, and two with the names of outputs.
  const rows = homes(60).map(({ area, town, listed, band }) => ({
    label: area,
    town,
    probabilities: [area % 7, 1],
    listed,
    band,
  }));
  let loss = 0;
  const options = { label: 'band', activation, hidden: [9, 5], batchSize: 64, validation: 0, patience: 0 };
  // An epoch of one batch reports the loss of the weights before it.
  trainHere(rows, { ...options, epochs: 21, onProgress: (progress) => (loss = progress.loss) });
  const trained = trainHere(rows, { ...options, epochs: 20 });
  const { probabilities } = await score(trained, rows);
  const losses = rows.map(({ band }, row) => -Math.log(probabilities[row * 3 + trained.labels.indexOf(band)]));
  expect(losses.reduce((sum, each) => sum + each) / rows.length).toBeCloseTo(loss, 4);
});

test.for([
  ['columns', BANDS, [{}, { town: 'Atlantis' }, { area: Number.NaN }]],
  ['columns with gaps', { ...BANDS, missing: 5 }, [{ area: Number.NaN }, { town: '' }]],
  ['vectors', { label: 'band', columns: ['embedding'], hidden: [] }, [{}, {}]],
])('the compiler runs a classifier of %s as ONNX Runtime does', async ([, options, changes]) => {
  const embed = (row) => ({ ...row, embedding: Array.from({ length: 1024 }, (_, i) => Math.sin(i * row.area)) });
  const trained = trainHere(homes(40).map(embed), { ...options, epochs: 3 });
  const rows = changes.map((change, row) => ({ ...embed(FRESH[row]), ...change }));
  const session = await compiledEngine({ threads: 1 }).open(graphModel(decodeOnnx(trained.model)));
  const feeds = session.inputs.map(({ name, type, shape }) => {
    const cells = rows.flatMap((row) => row[name]);
    const data = { string: Array, float32: Float32Array, float64: Float64Array }[type].from(cells);
    return [name, { type, shape: shape.with(0, rows.length), data }];
  });
  const { label, probabilities } = await session.run(Object.fromEntries(feeds), ['label', 'probabilities']);
  await session.dispose();
  const wanted = await score(trained, rows);
  expect(label).toEqual({ type: 'string', shape: [rows.length], data: wanted.label });
  expect([...probabilities.data]).toEqual(
    wanted.probabilities.map((p) => (Number.isNaN(p) ? p : expect.closeTo(p, 4))),
  );
});

test('the file takes a NaN for what `missing` says', async () => {
  const trained = trainHere(homes(40), { label: 'price', missing: 70, epochs: 3 });
  const rows = [Number.NaN, 70, 140].map((area) => ({ ...FRESH[0], area }));
  const [gap, filled, other] = (await score(trained, rows)).value;
  expect([gap / filled, gap === other]).toEqual([expect.closeTo(1, 6), false]);
});

test.for(['2024-03-0D', '2024-03-0DT10:00:00Z', 'D/3/24', '0D.03.2024 10:00', 'D Mar 2024'])(
  'dates such as %s are left out, unless they are said to be categories',
  (form) => {
    const rows = homes(40).map(({ area, band }, row) => ({ area, band, day: form.replace('D', 1 + (row % 5)) }));
    const trainWith = (options) => trainHere(rows, { label: 'band', epochs: 1, hidden: [], ...options });
    const { inputs, notices } = trainWith({});
    expect([inputs.length, notices[0]]).toEqual([
      1,
      expect.stringContaining('"day" is left out, since it holds dates'),
    ]);
    expect(trainWith({ categories: ['day'] }).inputs[1]).toEqual({ name: 'day', kind: 'text', size: 5 });
    expect(() => trainWith({ columns: ['day'] })).toThrow('"day" holds dates');
  },
);

test('a label whose variance is in a few rows gets a notice', () => {
  const noticesFor = (last) =>
    trainHere(
      Array.from({ length: 100 }, (_, x) => ({ x, label: x < 99 ? x + 0.5 : last })),
      { epochs: 1, validation: 0 },
    ).notices;
  expect([noticesFor(99.5), noticesFor(1e6)]).toEqual([[], [expect.stringMatching(/^99% of .* is in 1 of its rows/)]]);
});

test('the same seed gives the same bytes, and another does not', () => {
  const modelOf = (seed) => Buffer.from(trainHere(homes(100), { ...BANDS, dropout: 0.2, epochs: 3, seed }).model);
  expect([modelOf(7).equals(modelOf(7)), modelOf(7).equals(modelOf(8))]).toEqual([true, false]);
});

test('early stopping restores the best weights', () => {
  const noise = homes(100).map((row) => ({ ...row, band: row.listed % 2 }));
  const losses = [];
  const trained = trainHere(noise, { ...BANDS, patience: 5, onProgress: ({ heldOut }) => losses.push(heldOut.loss) });
  expect(trained.bestEpoch).toBe(losses.indexOf(Math.min(...losses)) + 1);
  expect([trained.epochs < 100, trained.bestEpoch < trained.epochs]).toEqual([true, true]);
  const shorter = trainHere(noise, { ...BANDS, patience: 5, epochs: trained.bestEpoch });
  expect(Buffer.from(shorter.model).equals(trained.model)).toBe(true);
});

test('the learning rate falls halfway through the patience', () => {
  const rule = { epochs: 100, patience: 4, learningRate: 1 };
  let stopping = startStopping(rule);
  const seen = [2, 1, 1.5, 1.5, 1.5, 0.99999].map((loss) => {
    stopping = judgeEpoch(JSON.parse(JSON.stringify(stopping)), loss, rule);
    return `${stopping.learningRate} ${stopping.bestEpoch} ${stopping.isDone}`;
  });
  expect(seen).toEqual(['1 1 false', '1 2 false', '1 2 false', '0.3 2 false', '0.3 2 false', '0.3 6 true']);
});

test('class weights move the probabilities as Bayes has it', async () => {
  // The column says nothing, and a tenth of the rows are rare.
  const rows = Array.from({ length: 200 }, (_, row) => ({ x: row % 2, label: row < 20 ? 'rare' : 'usual' }));
  for (const [classWeights, wanted] of [
    [undefined, 0.1],
    ['balanced', 0.5],
    [{ rare: 3 }, 0.25],
  ]) {
    const trained = trainHere(rows, {
      classWeights,
      hidden: [],
      validation: 0,
      learningRate: 0.1,
      batchSize: 200,
      epochs: 200,
    });
    expect((await score(trained, rows.slice(0, 1))).probabilities[0]).toBeCloseTo(wanted, 1);
  }
});

test('summaries of any parts, sent as JSON, merge to that of the whole', () => {
  const { batch } = batchOf(homes(200), { label: 'price' });
  const slice = (column, from, to) =>
    column.texts
      ? { ...column, texts: column.texts.slice(from, to) }
      : { ...column, numbers: column.numbers.slice(from, to) };
  const summaryOf = (from, to) => {
    const columns = batch.columns.map((column) => slice(column, from, to));
    return JSON.parse(JSON.stringify(summarise({ count: to - from, columns, label: slice(batch.label, from, to) })));
  };
  const rounded = (summary) =>
    JSON.stringify(encodingOf(summary, settingsOf({}, 200)), (_, value) =>
      typeof value === 'number' ? value.toPrecision(6) : value,
    );
  const holds = (cuts) => {
    const ends = [...cuts.sort((a, b) => a - b), 200];
    const parts = ends.map((end, i) => summaryOf(ends[i - 1] ?? 0, end));
    expect(rounded(parts.reduce(mergeSummaries))).toBe(rounded(summarise(batch)));
  };
  fc.assert(fc.property(fc.array(fc.nat(200), { maxLength: 6 }), holds), { seed: 22, numRuns: 20 });
});

test.for([
  ['text', (row) => 'abc'[row % 3], 'classification'],
  ['two numbers', (row) => (row % 2) * 2.5 - 1, 'classification'],
  ['digits', (row) => row % 10, 'classification'],
  ['fractions', (row) => (row % 3) / 2, 'regression'],
  ['many whole numbers', (row) => (row % 120) * 50, 'regression'],
  ['a few whole numbers', (row) => (row % 6) + 3, /6 whole numbers from 3 to 8.*"task"/],
])('labels of %s', ([, labelOf, wanted]) => {
  const rows = Array.from({ length: 300 }, (_, x) => ({ x, label: labelOf(x) }));
  if (wanted instanceof RegExp) expect(() => trainHere(rows)).toThrow(wanted);
  else expect(trainHere(rows, { epochs: 1, hidden: [] }).task).toBe(wanted);
});

const spoilt = (change) => homes(50).map((row, index) => (index === 6 ? { ...row, ...change } : row));
const PRICES = { label: 'price', ignore: ['band'] };

test.for([
  ['In row 7, the label "band" is missing', spoilt({ band: null }), BANDS],
  ['In row 7, the label "band" is "NA"', spoilt({ band: 'NA' }), BANDS],
  ['In row 7, the label "price" is NaN', spoilt({ price: Number.NaN }), { ...PRICES, missing: 0 }],
  ['In row 7, column "area" is NaN', spoilt({ area: Number.NaN }), BANDS],
  ['In row 7, column "area" is missing', spoilt({ area: undefined }), BANDS],
  ['In row 7, column "area" is Infinity', spoilt({ area: Infinity }), BANDS],
  ['In row 7, column "area" has "12 m²"', spoilt({ area: '12 m²' }), BANDS],
  ['In row 1, column "area" has "$', homes(50).map((row) => ({ ...row, area: `$${row.area}` })), BANDS],
  ['In row 7, column "town" is a Date', spoilt({ town: new Date(0) }), BANDS],
  ['In row 2, column "vector" has 1 numbers', { vectors: [[1, 2], [3]], labels: ['a', 'b'] }, {}],
  ['2 vectors and 1 labels', { vectors: [[1], [2]], labels: ['a'] }, {}],
  ['Every row has the label "2" in "storeys"', homes(50), { label: 'storeys' }],
  ['No two rows have the same label', homes(50), { label: 'reference' }],
  ['No column can be learnt from', homes(50), { label: 'band', columns: ['storeys', 'reference'] }],
  ['There are no rows', [], {}],
  ['Did you mean "band"?', homes(50), { label: 'bnad' }],
  ['Did you mean "top"?', homes(50), { ...BANDS, classWeights: { tip: 2 } }],
  ['Regression needs numbers', homes(50), { ...BANDS, task: 'regression' }],
  ['Training diverged', homes(50), { ...PRICES, learningRate: 1000 }],
  ['Training diverged', homes(50), { ...BANDS, learningRate: 1e30 }],
  ['option "dropout"', homes(50), { ...BANDS, dropout: 1 }],
  ['weights, and the limit is', homes(50), { ...BANDS, hidden: [4096, 4096] }],
])('it says: %s', ([message, data, options]) => {
  expect(() => trainHere(data, options)).toThrow(
    expect.objectContaining({ name: 'InferloomError', message: expect.stringContaining(message) }),
  );
});
