import { FACE_MODELS } from '../test/support/fixtures';
import { median, ours, race } from './arena';

const ON_ORT = { ...ours(), compile: false };
export const CONTENDERS = {
  inferloom: ours(),
  "inferloom, with dlib's ResNet": ours(FACE_MODELS.embedder),
  'inferloom on onnxruntime-web': ON_ORT,
  'inferloom, plain SIMD, not isolated': { ...ours(), isPlain: true },
  'inferloom on onnxruntime-web, not isolated': { ...ON_ORT, isPlain: true },
  Human: { library: 'human', mesh: true },
  'Human, without its mesh': { library: 'human', mesh: false },
  'face-api, tiny detector': { library: 'faceApi', tiny: true },
  'face-api, SSD detector': { library: 'faceApi', tiny: false },
};

/** A row for each contender whose name matches every pattern. */
export async function timeFrames(open, only = []) {
  const chosen = Object.entries(CONTENDERS).filter(([name]) => only.every((pattern) => new RegExp(pattern).test(name)));
  const perRound = ({ library, compile }) => (library === 'inferloom' && compile !== false ? 12 : 3);
  const entries = await race(open, Object.fromEntries(chosen), { method: 'measure', warmUp: 8, perRound });
  const rows = entries.map(({ name, threads, results, options }) => {
    const isOurs = options.library === 'inferloom';
    const outside = isOurs ? median(results.map(({ ms, modelMs }) => 1 - modelMs / ms)) : undefined;
    return {
      name,
      threads,
      results,
      isOurs,
      outside,
      faces: results[0].faces,
      ms: median(results.map(({ ms }) => ms)),
    };
  });
  // A peer that misses a face has less to embed, so it sets no pace.
  const fastestPeer = Math.min(...rows.filter(({ isOurs, faces }) => !isOurs && faces >= 3).map(({ ms }) => ms));
  return rows.map((row) => ({ ...row, speed: fastestPeer / row.ms }));
}

export function frameTable(rows) {
  return [
    ['Library', 'Threads', 'Faces', 'Median ms', 'Speed against the fastest peer', 'Outside the models'],
    rows.map(({ name, threads, faces, ms, speed, outside }) => [
      name,
      threads,
      faces,
      ms.toFixed(1),
      Number.isFinite(speed) ? `${speed.toFixed(2)}×` : '',
      outside === undefined ? '' : `${(100 * outside).toFixed(1)}%`,
    ]),
  ];
}
