// The server beside the same pipeline in-process, and beside MLServer; then at ten times the load that it can serve.
import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { createPipeline } from '../dist/node/index.js';
import { faces } from '../dist/web/faces.js';
import { CLI, YUNET } from '../test/support/paths';
import { freePort, untilAnswering } from '../test/support/ports';
import { compareBuilds } from './server/against';
import { checkAffine, checkFaces } from './server/agree';
import { FILES, writeFiles } from './server/files';
import { closedLoop, closedLoopOf, openLoop, percentile, sampleDuring, timeHealthCheck } from './server/load';
import { installMlserver, startMlserver } from './server/mlserver';
import { fastest, printRace, race } from './server/race';
import { residentMb } from './server/usage';
import { printTable } from './table';

const { values: flags } = parseArgs({
  options: {
    yunet: { type: 'string', default: YUNET },
    embedder: { type: 'string', default: 'sface' },
    'flood-seconds': { type: 'string', default: '60' },
    against: { type: 'string' },
    rounds: { type: 'string', default: '3' },
    quick: { type: 'boolean', default: false },
    only: { type: 'string', multiple: true, default: ['faces', 'small', 'overload'] },
  },
});
// Only the race on faces, with no in-process pipeline, no health checks, and no trial of MLServer on one worker.
if (flags.quick) flags.only = ['faces'];
const [cores, rounds] = [availableParallelism(), Number(flags.rounds)];
const [FACE_CLIENTS, SMALL_CLIENTS] = [4 * cores, 32 * cores];
const models = { detector: FILES.detector, embedder: FILES.embedder };

/** With its defaults, so it logs each request and keeps its metrics. */
async function startInferloom(args: string[], cli = CLI) {
  const port = await freePort();
  const child = spawn(process.execPath, [cli, 'serve', '--port', String(port), ...args], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  process.on('exit', () => child.kill());
  const url = `http://127.0.0.1:${port}`;
  await untilAnswering(`${url}/v2/health/ready`, child);
  return { url, pid: child.pid };
}

async function inProcess(count: number) {
  const photo = await readFile(FILES.photo);
  const open = () => createPipeline(faces(models), { threads: cores / count });
  const pipelines = await Promise.all(Array.from({ length: count }, open));
  const clients = Array.from({ length: FACE_CLIENTS }, (_, i) => () => pipelines[i % count].run({ image: photo }));
  return {
    name: `In-process, ${count} × ${cores / count} threads`,
    measure: (seconds) => closedLoopOf(clients, seconds),
  };
}

const overKserve = ({ url }, model, file) => ({
  url: `${url}/v2/models/${model}/infer`,
  file,
  type: 'application/json',
});
const overHttp = (name, target, clients) => ({
  name,
  target,
  measure: (seconds) => closedLoop(target, clients, seconds),
});

// The servers are stopped on exit.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
await writeFiles(flags.yunet, flags.embedder);
console.log(`Node ${process.versions.node}, ${cores} cores of ${cpus()[0].model}`);
const FACES = ['-c', 'faces', ...Object.entries(models).flatMap((entry) => ['--model', entry.join('=')])];
const SMALL = ['-c', FILES.affineConfig];
const withPhoto = ({ url }) => ({ url: `${url}/pipelines/faces/run`, file: FILES.photo, type: 'image/jpeg' });

if (flags.against) {
  const both = async (args, targetOf) =>
    (await Promise.all([CLI, flags.against].map((cli) => startInferloom(args, cli)))).map((server) => ({
      pid: server.pid,
      target: targetOf(server),
    }));
  const withRow = (server) => overKserve(server, 'affine', FILES.rowForKserve);
  const loads = [
    { only: 'faces', name: 'Faces', clients: FACE_CLIENTS, start: () => both(FACES, withPhoto) },
    { only: 'small', name: 'y = 2x + 1', clients: SMALL_CLIENTS, start: () => both(SMALL, withRow) },
  ].filter(({ only }) => flags.only.includes(only));
  await compareBuilds(await Promise.all(loads.map(async (load) => ({ ...load, sides: await load.start() }))), rounds);
  process.exit();
}

installMlserver();
const [forFaces, forSmall, ...peers] = await Promise.all([
  startInferloom(FACES),
  flags.only.includes('small') ? startInferloom(SMALL) : undefined,
  ...[...new Set(flags.quick ? [0, cores] : [0, 1, cores])].map(startMlserver),
]);
const photo = withPhoto(forFaces);
const peersOf = (model, file, clients) =>
  peers.map((peer) => overHttp(`MLServer, ${model}, ${peer.workers} workers`, overKserve(peer, model, file), clients));

if (flags.only.includes('faces')) {
  const peer = await fastest(peersOf('faces', FILES.photoForKserve, FACE_CLIENTS));
  console.log(await checkFaces(photo, peer.target));
  const openVino = await fastest(peersOf('faces-openvino', FILES.photoForKserve, FACE_CLIENTS));
  console.log(await checkFaces(photo, openVino.target));
  const bases = {
    ...(!flags.quick && { 'in-process': await fastest(await Promise.all([...new Set([1, cores])].map(inProcess))) }),
    MLServer: peer,
    'MLServer on OpenVINO': openVino,
  };
  const ours = overHttp('inferloom, a bare JPEG', photo, FACE_CLIENTS);
  const results = await race([ours, ...Object.values(bases)], rounds, flags.quick ? 3 : 4);
  printRace(`Faces, ${FACE_CLIENTS} clients`, results, bases);
  if (flags.quick) process.exit();

  const rows = [];
  for (const { name, target, measure } of [ours, peer]) {
    const times = await sampleDuring(measure(4), 20, () => timeHealthCheck(new URL(target.url).origin));
    rows.push([name, ...[0.5, 0.99].map((share) => percentile(times, share).toFixed(1))]);
  }
  printTable(['Health checks under that load', 'Median ms', '99th percentile ms'], rows);
}

if (flags.only.includes('small')) {
  const tried = ['affine', 'affine-batched'].flatMap((model) => peersOf(model, FILES.rowForKserve, SMALL_CLIENTS));
  const peer = await fastest(tried);
  const native = { url: `${forSmall.url}/pipelines/affine/run`, file: FILES.row, type: 'application/json' };
  const contenders = [
    overHttp('inferloom, KServe', overKserve(forSmall, 'affine', FILES.rowForKserve), SMALL_CLIENTS),
    overHttp('inferloom, its own route', native, SMALL_CLIENTS),
    peer,
  ];
  for (const { target } of contenders) await checkAffine(target);
  printRace(`y = 2x + 1, ${SMALL_CLIENTS} clients`, await race(contenders, rounds, 3), { MLServer: peer });
}

if (flags.only.includes('overload')) {
  const rate = Math.round(10 * (await closedLoop(photo, FACE_CLIENTS, 3)).perSecond);
  const [before, seconds] = [residentMb(forFaces.pid), Number(flags['flood-seconds'])];
  const flood = openLoop(photo, rate, seconds);
  const [sizes, checks] = await Promise.all([
    sampleDuring(flood, 500, async () => residentMb(forFaces.pid)),
    sampleDuring(flood, 50, () => timeHealthCheck(forFaces.url)),
  ]);
  const { sent, outcomes } = await flood;
  const peaks = [0, 1, 2, 3].map((i) => Math.max(...sizes.slice((i * sizes.length) / 4, ((i + 1) * sizes.length) / 4)));
  printTable(
    [`${rate} photos a second for ${seconds} s`, ''],
    [
      ['Sent', sent],
      ...Object.entries(outcomes),
      ['Resident MB before, and the most in each quarter', [before, ...peaks].map(Math.round).join(', ')],
      ['Health checks, 99th percentile ms', percentile(checks, 0.99).toFixed(1)],
    ],
  );
}
process.exit();
