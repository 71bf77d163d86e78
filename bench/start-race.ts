import { flags, median, ours } from './arena';
import { CONTENDERS } from './photo-race';

const STARTERS = ['inferloom', 'inferloom on onnxruntime-web', 'Human, without its mesh', 'face-api, tiny detector'];
/** Chromium keeps a script's compiled code only from its second use. */
const WARM_VISITS = 2;
const FRAMES_FOR_MEMORY = 3;

/** From creating each library to its first result, and its page's peak memory. They take turns. */
export async function timeStarts(visit, only = []) {
  const names = STARTERS.filter((name) => only.every((pattern) => new RegExp(pattern).test(name)));
  const entries = names.map((name) => ({ name, visits: [] }));
  for (let round = -WARM_VISITS; round < Math.min(5, Number(flags.rounds)); round++) {
    for (const { name, visits } of entries) {
      const result = await visit(CONTENDERS[name], round < 0 ? 0 : FRAMES_FOR_MEMORY);
      if (result.first.faces !== 3) throw new Error(`${name} found ${result.first.faces} of the 3 faces.`);
      if (round >= 0) visits.push(result);
    }
  }
  return entries.map(({ name, visits }) => ({
    name,
    loadMs: median(visits.map(({ first }) => first.loadMs)),
    ms: median(visits.map(({ first }) => first.ms)),
    megabytes: median(visits.map(({ megabytes }) => megabytes)),
  }));
}

export function startTable(rows) {
  return [
    ['Library', 'Loaded, ms', 'First result, ms', 'Peak memory, MB'],
    rows.map(({ name, loadMs, ms, megabytes }) => [name, ...[loadMs, ms, megabytes].map(Math.round)]),
  ];
}

const SCENES = {
  '640×480, 3 faces': { pixels: 1, faces: 3 },
  'Ten times the pixels': { pixels: 10, faces: 3 },
  'Ten times the faces': { pixels: 1, faces: 30 },
};

/** The header and the cells of how a frame's time and the page's memory grow. */
export async function measureGrowth(visit) {
  const rows = [];
  for (const [name, scene] of Object.entries(SCENES)) {
    const { first, later, megabytes } = await visit({ ...ours(), scene }, 30);
    rows.push({ name, faces: first.faces, ms: median(later.slice(10).map(({ ms }) => ms)), megabytes });
  }
  const [base] = rows;
  return [
    ['Frame', 'Faces found', 'Median ms', 'Peak memory, MB'],
    rows.map(({ name, faces, ms, megabytes }) => [
      name,
      faces,
      `${ms.toFixed(1)} (${(ms / base.ms).toFixed(1)}×)`,
      `${Math.round(megabytes)} (${(megabytes / base.megabytes).toFixed(2)}×)`,
    ]),
  ];
}
