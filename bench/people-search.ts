// `identify` in Postgres, with its default settings, beside pgvector's exact search of the same table.
import { setTimeout as sleep } from 'node:timers/promises';
import { connectGallery } from 'inferloom/gallery';
import pg from 'pg';
import { thresholdFor } from '../packages/faces/src/gallery/thresholds';

/** The photos have unit length, so this is the fastest exact search. */
const EXACT = `select name, -distance as similarity from inferloom_people join
  (select person, embedding <#> $1 as distance from inferloom_photos order by distance limit 1) as nearest on id = person`;
/** So many probes of each kind are also searched by one process. */
const ALONE = 20;

export async function timed<T>(work: () => Promise<T>): Promise<{ result: T; ms: number }> {
  const start = performance.now();
  return { result: await work(), ms: performance.now() - start };
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** A table with a row for each kind of probe. An answer is a name with its similarity, or `null`. */
export async function raceExactSearch(url: string, photos: number, kinds): Promise<[string[], unknown[][]]> {
  const gallery = await connectGallery(url);
  const [parallel, alone] = [{}, { options: '-c max_parallel_workers_per_gather=0' }].map(
    (settings) => new pg.Client({ connectionString: url, ...settings }),
  );
  await Promise.all([parallel.connect(), alone.connect()]);
  // Both start with their data in Postgres's memory, as on a server that has been running.
  await parallel.query(`create extension if not exists pg_prewarm;
    select pg_prewarm(oid) from pg_class where relname like 'inferloom%' and relkind in ('r', 'i')`);
  // The gallery fills its cache in one transaction, after its first search.
  const [[first]] = Object.values<{ embedding: Float32Array; space: string }[]>(kinds);
  const cold = await timed(() => gallery.identify(first));
  const filling =
    "select from pg_stat_activity where application_name = 'inferloom' and xact_start < now() - interval '0.2 s'";
  const filled = await timed(async () => {
    do await sleep(500);
    while ((await parallel.query(filling)).rowCount > 0);
  });
  const megabytes = Math.round(process.memoryUsage.rss() / 1e6);
  console.log(
    `The first search took ${Math.round(cold.ms)} ms, and the cache ${(filled.ms / 1000).toFixed(1)} s. Resident: ${megabytes} MB.`,
  );
  const threshold = thresholdFor('sface', photos);
  const searchWith = async (client, { embedding }) => {
    const [nearest] = (await client.query(EXACT, [`[${embedding}]`])).rows;
    return nearest.similarity >= threshold ? nearest : null;
  };
  const rows = [];
  for (const [kind, faces] of Object.entries<{ embedding: Float32Array; space: string }[]>(kinds)) {
    const times = { ours: [], parallel: [], alone: [] };
    let [same, named] = [0, 0];
    for (const [index, face] of faces.entries()) {
      const ours = await timed(() => gallery.identify(face));
      const exact = await timed(() => searchWith(parallel, face));
      if (index < ALONE) times.alone.push((await timed(() => searchWith(alone, face))).ms);
      times.ours.push(ours.ms);
      times.parallel.push(exact.ms);
      const gap = Math.abs((ours.result?.similarity ?? 0) - (exact.result?.similarity ?? 0));
      same += Number(ours.result?.name === exact.result?.name && gap < 1e-5);
      named += Number(exact.result !== null);
    }
    const shares = [named, same].map((count) => `${((100 * count) / faces.length).toFixed(1)}%`);
    const ours = mean(times.ours);
    const against = [times.parallel, times.alone].flatMap((each) => [
      mean(each).toFixed(1),
      (ours / mean(each)).toFixed(3),
    ]);
    rows.push([kind, faces.length, ...shares, ours.toFixed(1), ...against]);
  }
  await Promise.all([gallery.close(), parallel.end(), alone.end()]);
  const header = [`Among ${photos.toLocaleString('en')} photos`, 'Probes', 'Named by exact search', 'Same answer'];
  return [[...header, 'Mean ms', 'Exact, ms', 'Ratio', 'Exact on one core, ms', 'Ratio'], rows];
}
