// What a Python step adds to a run, beside the same round trip between two Python processes.
import { execFileSync } from 'node:child_process';
import { createPipeline } from '../dist/node/index.js';
import { PYTHON } from '../test/support/paths';
import { printTable } from './table';

const CASES = [
  { name: 'One number', length: 1, rounds: 3000 },
  { name: '3×224×224 floats, 0.6 MB', length: 3 * 224 * 224, rounds: 400 },
  { name: '4 million floats, 16 MB', length: 4_000_000, rounds: 30 },
];

const PEER = `
import multiprocessing, statistics, sys, time, numpy

def echo(pipe):
    while True:
        pipe.send(pipe.recv())

ours, theirs = multiprocessing.Pipe()
multiprocessing.get_context("fork").Process(target=echo, args=(theirs,), daemon=True).start()
array, times = numpy.ones(int(sys.argv[1]), "float32"), []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    ours.send(array)
    ours.recv()
    times.append(time.perf_counter() - start)
print(statistics.median(times) * 1000)`;

const variables = { x: 'tensor' };
const pipeline = await createPipeline({
  inputs: variables,
  steps: {
    echo: {
      use: 'python.run',
      with: { python: PYTHON, code: 'pass', inputs: variables, outputs: variables },
      in: { x: 'x' },
    },
  },
  outputs: { x: 'echo.x' },
});

const rows = [];
for (const { name, length, rounds } of CASES) {
  const [x, times] = [new Float32Array(length).fill(1), []];
  const onTimings = ({ steps }) => times.push(steps.echo.ms);
  for (let round = 0; round < rounds; round++) await pipeline.run({ x }, { onTimings });
  const ours = times.sort((a, b) => a - b)[rounds >> 1];
  const peer = Number(execFileSync(PYTHON, ['-c', PEER, String(length), String(rounds)]));
  rows.push([name, ours.toFixed(2), peer.toFixed(2), `${(ours / peer).toFixed(1)}×`]);
}
await pipeline.dispose();
printTable(['There and back', 'Python step, ms', 'multiprocessing.Pipe, ms', 'Ratio'], rows);
