// Clustering's time and pairwise F-score on one thread, beside scikit-learn at the same threshold.
// Flags: --sizes N,N,… ; --peers-up-to N (average linkage takes 8·N² bytes); --shapes, for the hard shapes at the largest size.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { cluster, openClusters } from '../dist/node/gallery.js';
import { clusterThreshold } from '../packages/faces/src/cluster/threshold';
import { pairwiseScore } from '../test/accuracy/lfw';
import { madeFaces, photoCounts } from '../test/support/made-people';
import { PYTHON, ROOT } from '../test/support/paths';
import { printTable } from './table';

const { values } = parseArgs({
  options: {
    sizes: { type: 'string', default: '5000,20000,100000' },
    'peers-up-to': { type: 'string', default: '20000' },
    shapes: { type: 'boolean' },
  },
});
const sizes = values.sizes.split(',').map(Number);
const largest = Math.max(...sizes);
const ADDED = 1000;
const PEERS = { average: "scikit-learn's average linkage", dbscan: "scikit-learn's DBSCAN" };

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}

function groupsOf(faces, labels) {
  const groups = new Map(labels.map((label) => [label, []]));
  for (const [index, label] of labels.entries()) groups.get(label).push(faces[index]);
  return [...groups.values()];
}

function runPeer(faces, method) {
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-bench-'));
  try {
    const file = join(folder, 'rows');
    writeFileSync(file, Buffer.concat(faces.map(({ embedding }) => new Uint8Array(embedding.buffer))));
    const args = [join(ROOT, 'bench/cluster.py'), file, method, String(clusterThreshold('sface', faces.length, {}))];
    const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
    const { seconds, labels } = JSON.parse(execFileSync(PYTHON, args, { env, encoding: 'utf8', maxBuffer: 2 ** 28 }));
    return { seconds, result: groupsOf(faces, labels) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** With no two faces of one person, there is no F-score. */
const cellsOf = ({ seconds, result }) => [
  seconds.toFixed(2),
  result.length,
  pairwiseScore(result).f.toFixed(4).replace('NaN', ''),
];

async function race() {
  const rows = [];
  for (const size of sizes) {
    const faces = madeFaces(photoCounts(size));
    const ours = await timed(() => cluster(faces));
    rows.push([size, 'inferloom', ...cellsOf(ours), '1.0']);
    for (const [method, name] of size <= Number(values['peers-up-to']) && existsSync(PYTHON)
      ? Object.entries(PEERS)
      : []) {
      const theirs = runPeer(faces, method);
      rows.push([size, name, ...cellsOf(theirs), (theirs.seconds / ours.seconds).toFixed(1)]);
    }
  }
  printTable(['Faces', 'Clustered by', 'Seconds', 'Clusters', 'F-score', 'Time as a ratio'], rows);
}

async function addToLibrary() {
  const faces = madeFaces(photoCounts(largest + ADDED));
  const clusters = await openClusters();
  const rows = [];
  for (const [name, part] of [
    [`Add ${largest} to none`, faces.slice(0, largest)],
    [`Add ${ADDED} to those`, faces.slice(largest)],
  ]) {
    const { seconds } = await timed(() => clusters.add(part));
    const result = (await clusters.list()).map((found) => found.faces.map((id) => faces[id]));
    rows.push([name, ...cellsOf({ seconds, result })]);
  }
  const saving = await timed(() => clusters.save());
  const opening = await timed(() => openClusters({ saved: saving.result }));
  rows.push(['Save', saving.seconds.toFixed(2), '', ''], ['Open what was saved', opening.seconds.toFixed(2), '', '']);
  await Promise.all([clusters.close(), opening.result.close()]);
  printTable(['In a worker', 'Seconds', 'Clusters', 'F-score'], rows);
}

async function tryShapes() {
  const shapes = {
    'A fifth are one person': () => madeFaces([largest / 5, ...photoCounts(largest * 0.8)]),
    'All strangers': () => madeFaces(Array(largest).fill(1)),
    'Two photos each': () => madeFaces(Array(largest / 2).fill(2)),
    'Copies of ten photos': () => madeFaces(Array(10).fill(1)).flatMap((face) => Array(largest / 10).fill(face)),
    "dlib's crowded space": () => madeFaces(photoCounts(largest), 'dlib-resnet'),
  };
  const rows = [];
  for (const [name, make] of Object.entries(shapes)) {
    const faces = make();
    rows.push([name, ...cellsOf(await timed(() => cluster(faces)))]);
  }
  printTable([`${largest} faces`, 'Seconds', 'Clusters', 'F-score'], rows);
}

console.log(`${cpus()[0]?.model}, Node ${process.version}. The faces are made up, with the spread of real embeddings.`);
for (const part of values.shapes ? [tryShapes] : [race, addToLibrary]) await part();
