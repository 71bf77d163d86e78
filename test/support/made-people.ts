// Made-up embeddings with the spread of real ones, for libraries larger than any labelled set at hand.
import { seeded } from './random';

/**
 * `shared` is the part of a vector's squared length that all faces have in common. Of the rest, a share between the two
 * of `own` is the person's, and the remainder the photo's. The variance of the axes falls by e^−`decay` from first to last.
 */
export const SPREADS = {
  sface: { shared: 0.088, own: [0.27, 0.99], decay: 1.6 },
  'dlib-resnet': { shared: 0.837, own: [0.38, 0.99], decay: 12 },
};

/** How many photos each person has: most have one or two and a few have hundreds, as in the whole of LFW. */
export function photoCounts(faces: number, seed = 1): number[] {
  const random = seeded(seed);
  const counts: number[] = [];
  for (let left = faces; left > 0; left -= counts.at(-1) as number)
    counts.push(Math.min(left, 500, Math.floor(random() ** -0.9)));
  return counts;
}

/** Each person's faces, shuffled. `name` is the index of the person. */
export function madeFaces(counts: number[], space: keyof typeof SPREADS = 'sface', seed = 1) {
  const random = seeded(seed);
  const { shared, own, decay } = SPREADS[space];
  const scales = Float64Array.from({ length: 128 }, (_, i) => Math.exp((-decay * i) / 256));
  const direction = (): Float64Array => {
    const vector = new Float64Array(128);
    let square = 0;
    for (let i = 0; i < 128; i++) {
      // A sum of three uniform numbers is near enough to normal, and far quicker.
      vector[i] = scales[i] * (random() + random() + random() - 1.5);
      square += vector[i] * vector[i];
    }
    for (let i = 0; i < 128; i++) vector[i] /= Math.sqrt(square);
    return vector;
  };
  const common = direction().reverse();
  const faces = counts.flatMap((count, name) => {
    const person = direction();
    return Array.from({ length: count }, () => {
      const share = own[0] + ((own[1] - own[0]) * (random() + random())) / 2;
      const [a, b, c] = [shared, (1 - shared) * share, (1 - shared) * (1 - share)].map(Math.sqrt);
      const [photo, embedding] = [direction(), new Float32Array(128)];
      for (let i = 0; i < 128; i++) embedding[i] = a * common[i] + b * person[i] + c * photo[i];
      return { name, space, embedding, order: random() };
    });
  });
  return faces.sort((a, b) => a.order - b.order).map(({ name, embedding }, id) => ({ id, name, space, embedding }));
}
