// Any number of made-up people, whose embeddings are spread as SFace's of LFW's photos are.
//
// LFW gives the embeddings' mean and covariance, the cosines between photos of one person, and how many photos a person
// has. A made-up photo is a normal draw with that mean and covariance, and shares with the person's other photos a part
// whose size is one of those cosines.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { toUnit } from '../packages/search/src/embedding';
import { dot } from '../packages/search/src/similarity';
import { subjectOf } from '../test/accuracy/lfw';
import { DATA, IN_BULK, SFACE, YUNET } from '../test/support/paths';

const SIZE = 128;

const meanOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Each person's embeddings. */
async function embedLfw(): Promise<number[][][]> {
  const [{ createPipeline }, { faces }, { glob }] = await Promise.all([
    import('inferloom'),
    import('inferloom/faces'),
    import('tinyglobby'),
  ]);
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder: SFACE }), IN_BULK);
  const people = new Map<string, number[][]>();
  for (const image of (await glob('*/*.jpg', { cwd: join(DATA, 'lfw/images'), absolute: true })).sort()) {
    const face = subjectOf((await pipeline.run({ image })).faces);
    if (face) people.set(dirname(image), [...(people.get(dirname(image)) ?? []), [...toUnit(face.embedding)]]);
  }
  await pipeline.dispose();
  return [...people.values()];
}

/** The dot products of every two photos of one person, and of every two people's first photos. */
function pairsOf(people: ArrayLike<number>[][]): { same: number[]; different: number[] } {
  const within = (all: ArrayLike<number>[]) => all.flatMap((a, i) => all.slice(0, i).map((b) => dot(a, b)));
  return { same: people.flatMap(within), different: within(people.map(([first]) => first)) };
}

/** A sample's covariance is more uneven than the truth, which would make searching easier. So it is evened out until strangers' products vary as the real ones do. */
function covarianceOf(centred: number[][][]): number[][] {
  const photos = centred.flat();
  const columns = Array.from({ length: SIZE }, (_, i) => photos.map((photo) => photo[i]));
  const sample = columns.map((a) => columns.map((b) => dot(a, b) / photos.length));
  const level = meanOf(sample.map((row, i) => row[i]));
  const even = SIZE * level ** 2;
  const real = meanOf(pairsOf(centred).different.map((product) => product ** 2));
  const kept = Math.sqrt((real - even) / (dot(sample.flat(), sample.flat()) - even));
  return sample.map((row, i) => row.map((value, j) => kept * value + (i === j ? (1 - kept) * level : 0)));
}

/** The rows of its lower triangle. */
function cholesky(matrix: number[][]): Float64Array[] {
  const rows = matrix.map((_, i) => new Float64Array(i + 1));
  for (const [i, row] of rows.entries()) {
    for (let j = 0; j <= i; j++) {
      const rest = matrix[i][j] - dot(rows[j].subarray(0, j), row);
      row[j] = i === j ? Math.sqrt(rest) : rest / rows[j][j];
    }
  }
  return rows;
}

/** From a hash, so that any photo can be made again by itself. */
function uniforms(key: string, count: number): Float64Array {
  const bytes = createHash('shake128', { outputLength: 2 * count })
    .update(key)
    .digest();
  const values = new Float64Array(count);
  for (let i = 0; i < count; i++) values[i] = (bytes.readUInt16LE(2 * i) + 0.5) / 65_536;
  return values;
}

function normals(key: string): Float64Array {
  const values = uniforms(key, SIZE);
  for (let i = 0; i < SIZE; i += 2) {
    const [radius, angle] = [Math.sqrt(-2 * Math.log(values[i])), 2 * Math.PI * values[i + 1]];
    values[i] = radius * Math.cos(angle);
    values[i + 1] = radius * Math.sin(angle);
  }
  return values;
}

/** LFW's embeddings are kept in the folder. */
export async function madeUpPeople(folder: string) {
  const kept = join(folder, 'lfw.json');
  if (!existsSync(kept)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(kept, JSON.stringify(await embedLfw()));
  }
  const real: number[][][] = JSON.parse(readFileSync(kept, 'utf8'));
  const photos = real.flat();
  const mean = Array.from({ length: SIZE }, (_, i) => meanOf(photos.map((photo) => photo[i])));
  const centred = real.map((person) => person.map((photo) => photo.map((value, i) => value - mean[i])));
  const factor = cholesky(covarianceOf(centred));
  const shares = pairsOf(centred).same.map((product) => Math.min(1, Math.max(0, product / (1 - dot(mean, mean)))));

  /** The person of this number: how many photos are enrolled, and a photo by its number. Later ones are for probes. */
  function person(number: number): { count: number; photo(index: number): Float32Array } {
    const [forCount, forShare] = uniforms(`kind ${number}`, 2);
    const share = shares[Math.floor(forShare * shares.length)];
    const [ofPerson, ofPhoto, identity] = [Math.sqrt(share), Math.sqrt(1 - share), normals(`person ${number}`)];
    function photo(index: number): Float32Array {
      const draw = normals(`photo ${number} ${index}`);
      for (let i = 0; i < SIZE; i++) draw[i] = ofPerson * identity[i] + ofPhoto * draw[i];
      const embedding = new Float32Array(SIZE);
      for (let i = 0; i < SIZE; i++) {
        const row = factor[i];
        let sum = mean[i];
        for (let j = 0; j <= i; j++) sum += row[j] * draw[j];
        embedding[i] = sum;
      }
      return toUnit(embedding);
    }
    return { count: real[Math.floor(forCount * real.length)].length, photo };
  }
  return { real, person };
}

/** The cosines of real and made-up pairs, side by side. */
export function spreadTable({ real, person }: Awaited<ReturnType<typeof madeUpPeople>>): [string[], string[][]] {
  const shares = [0.01, 0.1, 0.5, 0.9, 0.99];
  const drawn = real.map((_, number) => [0, 1].map(person(number).photo));
  const rows = Object.entries({ LFW: real, 'Made up': drawn }).flatMap(([source, people]) =>
    Object.entries(pairsOf(people)).map(([kind, cosines]) => {
      const sorted = Float64Array.from(cosines).sort();
      return [`${source}, ${kind}`, ...shares.map((share) => sorted[Math.floor(share * sorted.length)].toFixed(3))];
    }),
  );
  return [['Cosines of people', ...shares.map((share) => `${100 * share}%`)], rows];
}
