// In the archive: ./run [--only PATTERN] [--out FILE]
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { reasonOf } from '../../packages/core/src';
import { inArchive } from './archive';
import { requestAdapter } from './dawn';
import { inProcess } from './in-process';
import { adapterOf, type Row, race } from './race';
import { checkOf, reportOf } from './report';
import { WORK } from './rows';

async function main(): Promise<boolean> {
  const { only, out } = parseArgs({
    options: { only: { type: 'string', default: '' }, out: { type: 'string', default: 'gpu-benchmark.md' } },
  }).values;
  const works = WORK.filter(({ name }) => new RegExp(only, 'i').test(name));
  if (works.length === 0) throw new Error(`--only matches none of: ${WORK.map(({ name }) => name).join('; ')}.`);
  const { description } = JSON.parse(readFileSync(inArchive('package.json'), 'utf8'));
  const adapter = adapterOf(await requestAdapter());
  const facts = [
    `CPU: ${cpus()[0]?.model}, ${availableParallelism()} cores`,
    `${description}, Node ${process.versions.node}`,
  ];
  const rows: Row[] = [];
  // After each row, so that a run that is cut short leaves what it had.
  const save = (): void => writeFileSync(out, reportOf(adapter, rows, facts));
  save();
  for await (const row of race(works, adapter, inProcess)) {
    rows.push(row);
    save();
    console.error(`${row.work}; ${row.way}: ${checkOf(row)}`);
  }
  writeFileSync(process.stdout.fd, reportOf(adapter, rows, facts));
  return rows.every(({ failure }) => !failure);
}

const hasPassed = await main().catch((thrown) => console.error(reasonOf(thrown)));
// Dawn keeps its process alive.
process.exit(hasPassed ? 0 : 1);
