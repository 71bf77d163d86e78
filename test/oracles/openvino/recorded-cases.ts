import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cached, parseRecords, python } from './oracle';

/** The small graphs of cases/, each saved as an IR, with OpenVINO's ports and results. */
export async function recordedCases() {
  const folder = await cached('cases', ['record_cases.py', 'cases'], (draft) => python('record_cases.py', [draft]));
  const records = parseRecords(await readFile(join(folder, 'records.json'), 'utf8'));
  return records.map((record) => ({ ...record, path: join(folder, record.path) }));
}
