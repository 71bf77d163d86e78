import { cosine } from '../oracles/vision/tools';

const percent = (share) => Math.round(share * 1e4) / 100;

/** LFW's protocol: each fold is judged at the threshold that suits the others best. A pair without a face is wrong. */
export function verificationAccuracy(pairs) {
  const scored = pairs.map(({ fold, isSame, a, b }) => ({ fold, isSame, score: a && b ? cosine(a, b) : Number.NaN }));
  const countRight = (some, cut) => some.filter(({ isSame, score }) => (isSame ? score >= cut : score < cut)).length;
  let right = 0;
  for (const fold of new Set(scored.map((pair) => pair.fold))) {
    const others = scored.filter((pair) => pair.fold !== fold);
    const scores = Float64Array.from(others.map(({ score }) => score).filter(Number.isFinite)).sort();
    const cuts = scores.subarray(1).map((score, i) => (score + scores[i]) / 2);
    const counts = cuts.map((cut) => countRight(others, cut));
    const own = scored.filter((pair) => pair.fold === fold);
    right += countRight(own, cuts[counts.indexOf(Math.max(...counts))]);
  }
  return percent(right / pairs.length);
}

/** Intersection over union. */
export function overlap(a, b) {
  const along = (at, size) => Math.max(0, Math.min(a[at] + a[size], b[at] + b[size]) - Math.max(a[at], b[at]));
  const shared = along('x', 'width') * along('y', 'height');
  return shared / (a.width * a.height + b.width * b.height - shared);
}

/** Each found box, best first, claims the label that it overlaps most. Labels under 16 px count neither way. */
export function detectionScore(photos) {
  const counts = ({ width, height }) => width >= 16 && height >= 16;
  const total = { wanted: 0, hits: 0, strays: 0 };
  for (const { labelled, found } of photos) {
    const left = [...labelled];
    total.wanted += labelled.filter(counts).length;
    for (const box of found) {
      const overlaps = left.map((label) => overlap(label, box));
      const most = Math.max(...overlaps);
      if (most < 0.3) total.strays++;
      else if (left.splice(overlaps.indexOf(most), 1).some(counts)) total.hits++;
    }
  }
  return { recall: percent(total.hits / total.wanted), precision: percent(total.hits / (total.hits + total.strays)) };
}
