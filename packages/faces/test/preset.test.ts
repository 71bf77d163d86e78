import { faces } from 'inferloom/faces';
import { expect, test } from 'vitest';
import { expectError } from './support';

const fieldsOf = ({ steps, outputs }) => Object.keys(steps[outputs.faces].outputs);

test('only the models that the options use are named', () => {
  expect(Object.keys(faces().models)).toEqual(['detector', 'embedder']);
  expect(Object.keys(faces({ embedder: false, track: true, mesh: false }).models)).toEqual(['detector']);
  expect(faces({ embedder: false, mesh: './own.task' }).models).toMatchObject({ mesh: './own.task' });
  expect(faces({ mesh: true }).models.mesh.source).toMatch(/^https:.*face_landmarker\.task$/);
});

test('a face has the fields of its options', () => {
  const found = ['box', 'score', 'landmarks'];
  const meshed = ['mesh', 'pose', 'expressions'];
  expect(fieldsOf(faces({ embedder: false, track: true, mesh: true }))).toEqual(['id', ...found, ...meshed]);
  expect(fieldsOf(faces({ mesh: true }))).toEqual([...found, 'embedding', 'space', 'quality', ...meshed]);
  expect(fieldsOf(faces({ embedder: false, each: (_, { box }) => ({ left: box.x }) }))).toEqual([...found, 'left']);
});

test('"each" must give new names', async () => {
  const cropOf = (flow, { box }, image) => flow.step('crop', 'image.crop', { in: { image, box } });
  await expectError(() => faces({ each: 'image.crop' }), 'invalid-options', 'not a function');
  await expectError(() => faces({ each: cropOf }), 'invalid-options', 'gives nothing by name');
  await expectError(() => faces({ each: (_, { box }) => ({ score: box.x }) }), 'invalid-options', '"score"');
});
