import { expect, test } from 'vitest';
import { toOnnxFile } from '../../../packages/formats/src/onnx/write';
import { engines } from '../openvino/run';
import { KEPT } from './kept';
import { differences } from './rows';
import { read, score } from './score';
import { apply, model, pmml, ref, regression, tag, WRITTEN } from './written';

const { 'onnxruntime-node': engine } = await engines();
const faultOf = (xml) =>
  read(xml).then(
    () => undefined,
    ({ code, reason }) => `${code}: ${reason}`,
  );
const output = (expression) =>
  tag('Output', {}, tag('OutputField', { name: 'o', feature: 'transformedValue' }, expression));

test.for(KEPT)('$name scores as JPMML did', async ({ xml, rows, recorded }) => {
  expect(differences(await score(engine, xml, rows), recorded(), rows, 1e-11)).toEqual([]);
});

test('a threshold tells neighbouring doubles apart, and rounds a float field first', async () => {
  const stump = (field, operator) => {
    const test = tag('SimplePredicate', { field, operator, value: 0.1 });
    const leaves = [tag('Node', { score: 1 }, test), tag('Node', { score: 0 }, tag('True'))];
    return pmml(model('TreeModel', 'amount', {}, tag('Node', {}, tag('True'), leaves)));
  };
  const rows = [0.09999999999999999, 0.1, 0.10000000000000002].map((x) => ({ x, y: x }));
  const scores = async (...test) => (await score(engine, stump(...test), rows)).map(({ amount }) => amount);
  expect(await scores('x', 'lessThan')).toEqual([1, 0, 0]);
  expect(await scores('x', 'lessOrEqual')).toEqual([1, 1, 0]);
  expect(await scores('y', 'lessOrEqual')).toEqual([1, 1, 1]);
});

test('a rejected row says why and leaves the others, and no rows give none', async () => {
  const rows = ['low', 'vast'].map((grade) => ({ x: 0, y: 0, grade, flag: 'true' }));
  expect(await score(engine, WRITTEN.treatments, rows)).toEqual([
    { amount: expect.any(Number), _error: null },
    { amount: null, _error: 'The value of "grade" is not valid.' },
  ]);
  for (const { xml } of KEPT) expect(await score(engine, xml, [])).toEqual([]);
});

test('a file reads the same with a BOM, CRLF, a licence, prefixes or a declared code page', async () => {
  const xml = WRITTEN.treatments;
  const bytesOf = async (content) => Buffer.from(toOnnxFile((await read(content)).runnable).bytes).toString('base64');
  const variants = [
    `\uFEFF<!-- ${'licence '.repeat(200)} -->\r\n${xml.replaceAll('><', '>\r\n<')}`,
    xml.replace(/<(\/?)/g, '<$1p:').replace('xmlns', 'xmlns:p'),
    Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${xml}`, 'latin1'),
  ];
  for (const variant of variants) expect(await bytesOf(variant)).toBe(await bytesOf(xml));
  expect(await faultOf(Buffer.from(`\uFEFF${xml}`, 'utf16le'))).toContain('UTF-16');
});

test('all that is not supported is named at once', async () => {
  const xml = pmml(regression('amount', {}, output(apply('uppercase', ref('colour')))) + tag('NaiveBayesModel'));
  expect(await faultOf(xml)).toMatch(/^unsupported-model: .*function="uppercase", <NaiveBayesModel>/);
});

test('cycles, deep nesting and functions that multiply are refused', async () => {
  const calling = (name, body) => tag('DefineFunction', { name }, tag('ParameterField', { name: 'v' }), body);
  const doubling = Array.from({ length: 40 }, (_, i) => calling(`f${i + 1}`, apply(`f${i}`, apply(`f${i}`, ref('v')))));
  const using = (expression, ...more) => faultOf(pmml(regression('amount', {}, output(expression)), more));
  expect(await using(ref('d'), tag('DerivedField', { name: 'd' }, ref('d')))).toContain('defined by itself');
  expect(await using(apply('f40', ref('x')), calling('f0', ref('v')), doubling)).toContain('100000 expressions');
  expect(await using(apply('f', ref('x')), calling('f', apply('f', ref('v'))))).toContain('calls itself');
  expect(await using('<Apply>'.repeat(50_000) + '</Apply>'.repeat(50_000))).toContain('nested more than');
});
