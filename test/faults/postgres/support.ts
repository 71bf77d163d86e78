import { afterAll, beforeAll, beforeEach } from 'vitest';
import { lacking, needs } from '../../support/paths';
import { type Postgres, startPostgres } from '../../support/postgres';
import { seeded, uniform } from '../../support/random';

/** One server for the file's tests, which are skipped without it. */
export function sharedPostgres(): Postgres {
  const postgres = {} as Postgres;
  beforeAll(async () => {
    if (!lacking('postgres')) Object.assign(postgres, await startPostgres());
  });
  beforeEach((context) => needs(context, 'postgres'));
  afterAll(() => postgres.close?.());
  return postgres;
}

/** Faces of different numbers are strangers to each other. */
export const faceOf = (number: number, dimensions = 128, space = 'sface') => ({
  space,
  embedding: uniform(seeded(number + 1), dimensions, -1, 1),
});

/** An export of people with these faces. */
export function dataOf(people: Record<string, ReturnType<typeof faceOf>[]>) {
  const [[{ space, embedding }]] = Object.values(people);
  const listed = Object.entries(people).map(([name, photos]) => ({ name, photos }));
  return { format: 'inferloom-gallery', version: 1, space, dimensions: embedding.length, people: listed };
}

/** People `p0`, `p1` and so on, with a photo each. */
export const crowdOf = (count: number, dimensions?: number, space?: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, number) => [`p${number}`, [faceOf(number, dimensions, space)]]));
