// Speeds mean nothing unless both servers give the same answers.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import type { Target } from './load';

async function post({ url, file, type }: Target) {
  const answer = await fetch(url, { method: 'POST', headers: { 'content-type': type }, body: await readFile(file) });
  assert.equal(answer.status, 200, `${url}: ${await answer.clone().text()}`);
  return answer.json();
}

const tensorsOf = ({ outputs }) => Object.fromEntries(outputs.map(({ name, data }) => [name, data]));

export async function checkAffine(target: Target): Promise<void> {
  const answer = await post(target);
  assert.deepEqual(Array.isArray(answer.outputs) ? tensorsOf(answer).y : answer.outputs.y.data, [3, 5, 7]);
}

export async function checkFaces(ours: Target, theirs: Target): Promise<string> {
  const { faces } = (await post(ours)).outputs;
  const { boxes, embeddings } = tensorsOf(await post(theirs));
  assert.deepEqual([faces.length, boxes.length / 4], [3, 3]);
  const shifts = faces.flatMap(({ box: { x, y, width, height } }, face) =>
    [x, y, width, height].map((value, i) => Math.abs(value - boxes[face * 4 + i])),
  );
  const cosines = faces.map(({ embedding }, face) =>
    embedding.reduce((sum, value, i) => sum + value * embeddings[face * embedding.length + i], 0),
  );
  const [shift, cosine] = [Math.max(...shifts), Math.min(...cosines)];
  const summary = `Boxes within ${shift.toFixed(3)} px, and embeddings at a cosine of ${cosine.toFixed(5)} or more.`;
  assert.ok(shift < 0.5 && cosine > 0.999, summary);
  return summary;
}
