import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { cluster, openClusters } from 'inferloom/gallery';
import { expect, onTestFinished, test } from 'vitest';
import { pairwiseScore } from '../../../test/accuracy/lfw';
import { madeFaces, photoCounts } from '../../../test/support/made-people';
import { ROOT } from '../../../test/support/paths';
import { expectError, faceOf, flagged } from './support';

async function open(options?) {
  const clusters = await openClusters(options);
  onTestFinished(clusters.close);
  return clusters;
}

const reopen = async (clusters, options = {}) =>
  open({ ...options, saved: JSON.parse(JSON.stringify(await clusters.save())) });

/** 'a1' is person a's first photo. */
const named = (...ids) =>
  ids.map((id) => ({ ...faceOf(id.charCodeAt(0), Number(id.slice(1))), id, file: `${id}.jpg` }));
const shown = async (clusters) => (await clusters.list()).map(({ id, faces }) => `${id}: ${faces.join(' ')}`);

test('faces join clusters that keep their ids, and a removed id is not used again', async () => {
  const clusters = await open();
  expect(await clusters.add(named('b1', 'a1', 'a2'))).toEqual({ clusters: [2, 1, 1], merged: [] });
  expect((await clusters.add(named('b2', 'c1', 'b3'))).clusters).toEqual([2, 3, 2]);
  expect(await shown(clusters)).toEqual(['2: b1 b2 b3', '1: a1 a2', '3: c1']);
  expect([await clusters.remove(['c1', 'a1', 'z9']), await clusters.removePhoto('b2.jpg')]).toEqual([2, 1]);
  const again = await reopen(clusters);
  await again.add([...named('c2', 'a3'), { ...named('b4')[0], file: 'b1.jpg' }]);
  expect(await shown(again)).toEqual(['2: b1 b3', '1: a2 a3', '4: c2', '5: b4']);
  expect([await again.clusterOf('a3'), await again.clusterOf('a1')]).toEqual([1, undefined]);
});

test("a user's merges and splits outlast later faces and a save", async () => {
  const clusters = await open({ threshold: 0.6 });
  await clusters.add(named('a1', 'a2', 'a3', 'a4', 'b1', 'c1'));
  await clusters.merge(2, 3);
  expect([await clusters.split('a4'), await clusters.split(['a3'])]).toEqual([4, 5]);
  for (const each of [await reopen(clusters, { threshold: 0.6 }), clusters]) {
    // The mean of b and c is under this threshold from either.
    const { merged } = await each.add([
      ...named('b2', 'c2'),
      ...named('a1', 'a3', 'a4').map(({ id, ...face }) => ({ ...face, id: `${id}'`, file: null })),
    ]);
    expect(merged).toEqual([]);
    expect(await shown(each)).toEqual(['3: b1 c1 b2 c2', "1: a1 a2 a1'", "5: a3 a3'", "4: a4 a4'"]);
  }
  await clusters.merge(4, 1);
  expect(await clusters.clusterOf('a4')).toBe(1);
});

test('faces that bridge two clusters merge them into the larger, and a lone flagged face joins a later one', async () => {
  const clusters = await open({ threshold: 0.8 });
  const at = (degrees) => ({
    id: degrees,
    space: 'own',
    embedding: [Math.cos, Math.sin].map((of) => of((degrees * Math.PI) / 180)),
  });
  await clusters.add([at(40), flagged(at(180), 'tiny'), flagged(at(181), 'doubtful')]);
  await clusters.add([at(0), at(1)]);
  const added = await (await reopen(clusters, { threshold: 0.8 })).add([at(18), at(19), at(175)]);
  expect(added).toEqual({ clusters: [4, 4, 2], merged: [{ from: 1, into: 4 }] });
});

test('a large library, added in parts with an abort between, comes out as well as at once', async () => {
  const faces = madeFaces(photoCounts(7000)).map((face) => (face.id % 50 ? face : flagged(face, 'tiny')));
  const clusters = await open();
  await clusters.add(faces.slice(0, 10));
  const before = await clusters.save();
  const early = new AbortController();
  const queued = [faces.slice(10), []].map((part) => clusters.add(part, { signal: early.signal }));
  early.abort('enough');
  expect((await Promise.allSettled(queued)).map(({ reason }) => reason)).toEqual(['enough', 'enough']);
  expect(await clusters.save()).toEqual(before);

  // The last face is read just before the worker starts, so this abort comes in mid-search, unless this thread stalls.
  const stop = new AbortController();
  const abortSoon = () => void setTimeout(() => stop.abort('enough'), 30);
  const last = Object.defineProperty({ ...faces[4999] }, 'quality', { get: abortSoon });
  const [late] = await Promise.allSettled([clusters.add([...faces.slice(10, 4999), last], { signal: stop.signal })]);
  if (late.status === 'rejected') {
    expect([late.reason, await clusters.save()]).toEqual(['enough', before]);
    await clusters.add(faces.slice(10, 5000));
  }
  for (const part of [faces.slice(5000, 6000), faces.slice(6000, -1), faces.slice(-1)]) await clusters.add(part);
  const groups = (await clusters.list()).map((found) => found.faces.map((id) => faces[id]));
  expect(groups.flat()).toHaveLength(7000);
  expect(pairwiseScore(groups).f).toBeGreaterThan(pairwiseScore(cluster(faces)).f - 0.005);
});

test('bad input is refused, and changes nothing', async () => {
  const clusters = await open();
  await clusters.add(named('a1', 'a2', 'b1'));
  const saved = await clusters.save();
  const [good, next] = named('c1', 'c2');
  const withFace = (change) => ({ saved: { ...saved, faces: [saved.faces[0], { ...saved.faces[1], ...change }] } });
  for (const [work, code, part] of [
    [() => clusters.add(good), 'invalid-input', 'Give a list'],
    [() => clusters.add([good, { ...next, id: undefined }]), 'invalid-input', 'faces[1]: Its "id" is missing'],
    [() => clusters.add([good, { ...next, file: {} }]), 'invalid-input', 'Its "file" is an object'],
    [() => clusters.add([good, ...named('a1')]), 'invalid-input', 'faces[1]: Another face has the same id: "a1"'],
    [() => clusters.add([good, { ...next, space: 'own' }]), 'space-mismatch', 'faces[1]'],
    [() => clusters.add([good], { signal: 1 }), 'invalid-options', 'signal'],
    [() => clusters.merge(1, 9), 'not-found', 'No cluster has the id 9'],
    [() => clusters.split('z9'), 'not-found', 'No face has the id "z9"'],
    [() => clusters.split(['a1', 'b1']), 'invalid-input', 'more than one cluster'],
    [() => clusters.split(['a1', 'a2']), 'invalid-input', 'all of their cluster'],
    [() => clusters.removePhoto(), 'invalid-input', 'The file is missing'],
    [() => openClusters({ treshold: 0.5 }), 'invalid-options', 'threshold'],
    [() => openClusters({ saved: JSON.stringify(saved) }), 'invalid-gallery', 'format'],
    [() => openClusters({ saved: { ...saved, version: 2 } }), 'invalid-gallery', 'version 1'],
    [() => openClusters(withFace({ embedding: 'AAAA' })), 'invalid-gallery', 'faces[1]'],
    [() => openClusters(withFace({ cluster: saved.nextId })), 'invalid-gallery', 'faces[1]'],
  ])
    await expectError(work, code, part);
  expect(await clusters.save()).toEqual(saved);
  await Promise.all([expectError(() => clusters.add([good]), 'disposed', 'closed'), clusters.close()]);
  await expectError(clusters.list, 'disposed', 'closed');
});

test('open clusters keep Node alive only during a call', async () => {
  const program = `import { openClusters } from 'inferloom/gallery';
    openClusters().then((clusters) => clusters.add([{ id: 1, space: 'sface', embedding: Array(128).fill(1) }])).then(console.log);`;
  const args = ['--input-type=module', '-e', program];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT, timeout: 20_000 });
  expect(stdout).toBe('{ clusters: [ 1 ], merged: [] }\n');
});
