// Loads and scores forests of hundreds of trees, against JPMML on the same files and rows: npm run bench -- pmml
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { engines } from '../test/oracles/openvino/run';
import { jpmml, trainedModels } from '../test/oracles/pmml/jpmml';
import { rowsFor, tensorsOf } from '../test/oracles/pmml/rows';
import { read } from '../test/oracles/pmml/score';
import { printTable } from './table';

const ROWS = 500;

/** One thread, as JPMML has. Turning the records into tensors is counted. */
async function measure(engine, bytes, rows) {
  const start = performance.now();
  const { runnable } = await read(bytes);
  const session = await engine.open(runnable);
  const loadMs = performance.now() - start;
  const wanted = runnable.outputs.map(({ name }) => name);
  let best = Infinity;
  for (const end = performance.now() + 1000; performance.now() < end; ) {
    const began = performance.now();
    await session.run(tensorsOf(runnable.inputs, rows), wanted);
    best = Math.min(best, performance.now() - began);
  }
  await session.dispose();
  return { loadMs, rowsPerSecond: (1000 * rows.length) / best };
}

process.env.ORT_DISABLE_TELEMETRY = '1';
const requests = (await trainedModels('bench')).map((path) => ({ path, rows: rowsFor(readFileSync(path), ROWS, 0) }));
const [peers, ours] = [await jpmml('time', requests), Object.entries(await engines())];
const lines = [];
for (const [index, { path, rows }] of requests.entries()) {
  const [bytes, peer] = [readFileSync(path), peers[index]];
  const line = (name, { loadMs, rowsPerSecond }) => [
    `${basename(path, '.pmml')} (${(bytes.length / 1e6).toFixed(1)} MB)`,
    name,
    Math.round(loadMs),
    Math.round(rowsPerSecond),
    (rowsPerSecond / peer.rowsPerSecond).toFixed(1),
  ];
  lines.push(line('JPMML', peer));
  for (const [name, engine] of ours) lines.push(line(name, await measure(engine, bytes, rows)));
}
printTable(['Model', 'Engine', 'Load, ms', 'Rows a second', 'Times JPMML'], lines);
