// Times one 640×480 frame with three faces, from a canvas to embeddings, beside two peers in one Chromium.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FIXTURES } from '../test/support/paths';
import { sfaceTwin } from '../test/support/sface-twin';
import { flags, inArena, median, ours, printTable, race } from './arena';

await writeFile(join(FIXTURES, 'sface-twin.onnx'), sfaceTwin());
const isOurs = ({ library }) => library === 'inferloom';
const contenders = {
  "inferloom: YuNet, dlib's ResNet": ours(),
  "inferloom: YuNet, SFace's twin": ours('sface-twin.onnx'),
  "inferloom with `compile: false`: YuNet, dlib's ResNet": { ...ours(), compile: false },
  Human: { library: 'human', mesh: true },
  'Human, without its mesh': { library: 'human', mesh: false },
  'face-api, tiny detector': { library: 'faceApi', tiny: true },
  'face-api, SSD detector': { library: 'faceApi', tiny: false },
};
const entries = await inArena([], (open) =>
  race(open, contenders, { method: 'measure', warmUp: 12, perRound: (options) => (isOurs(options) ? 12 : 3) }),
);

const msOf = ({ results }) => median(results.map(({ ms }) => ms));
// A peer that misses a face has less to embed, so it sets no pace.
const fastestPeer = Math.min(
  ...entries.filter(({ options, results }) => !isOurs(options) && results[0].faces >= 3).map(msOf),
);
printTable(
  ['Library', 'Threads', 'Faces', 'Median ms', 'Speed against the fastest peer', 'Outside the models'],
  entries.map((entry) => {
    const { name, threads, results, options } = entry;
    const outside = isOurs(options)
      ? `${(100 * median(results.map(({ ms, modelMs }) => 1 - modelMs / ms))).toFixed(1)}%`
      : '';
    return [
      name,
      threads,
      results[0].faces,
      msOf(entry).toFixed(0),
      `${(fastestPeer / msOf(entry)).toFixed(2)}×`,
      outside,
    ];
  }),
);

for (const { name, results } of flags.steps ? entries.filter(({ options }) => isOurs(options)) : []) {
  const of = (read) => median(results.map(({ timings }) => read(timings))).toFixed(1);
  const parts = ['steps', 'models'].flatMap((part) =>
    Object.keys(results[0].timings[part]).map((key) => `${key} ${of((timings) => timings[part][key].ms)}`),
  );
  console.log(
    `\n${name}: total ${of(({ totalMs }) => totalMs)}, inputs ${of(({ inputsMs }) => inputsMs)}, ${parts.join(', ')}`,
  );
}
