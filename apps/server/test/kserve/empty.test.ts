import { expect, onTestFinished, test } from 'vitest';
import { lacking } from '../../../../test/support/paths';
import { blankPhoto, serve, TOKEN } from './setting';

test('with no face, each output keeps its other dimensions, as the metadata has them', async () => {
  const server = await serve(['faces']);
  onTestFinished(server.end);
  const shapesAt = async (route, init = {}) => {
    const headers = { authorization: `Bearer ${TOKEN}` };
    const { outputs } = await (await fetch(`${server.url}/v2/models/faces${route}`, { headers, ...init })).json();
    return Object.fromEntries(outputs.map(({ name, shape }) => [name, shape]));
  };
  const inputs = [{ name: 'image', datatype: 'BYTES', shape: [1], data: [(await blankPhoto()).toString('base64')] }];
  const withRows = (rows) => ({
    'faces.box': [rows, 4],
    'faces.score': [rows],
    'faces.landmarks': [rows, lacking('data') ? 6 : 5, 2],
    'faces.embedding': [rows, 128],
  });
  expect(await shapesAt('/infer', { method: 'POST', body: JSON.stringify({ inputs }) })).toMatchObject(withRows(0));
  expect(await shapesAt('')).toMatchObject(withRows(-1));
});
