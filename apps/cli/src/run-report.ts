// What `run` prints without --json.
import type { Failed, Result, Row } from '@inferloom/command';
import { formatTable, plural, printFailures } from '@inferloom/command';
import type { Pipeline } from '@inferloom/node/index';
import { rowsOf } from './run-table';
import type { FrameOutputs } from './run-video';

export interface TimedOutputs {
  outputs: Record<string, unknown>;
  ms: number;
}

/** A video has one row, with the most items that each list had in a frame. */
function addFrame(row: Row, { frame, time, outputs }: FrameOutputs, most: Map<string, number>): void {
  row.set('frames', String(frame + 1)).set('until', `${time.toFixed(2)} s`);
  for (const [name, value] of Object.entries(outputs)) {
    if (!Array.isArray(value)) continue;
    most.set(name, Math.max(value.length, most.get(name) ?? 0));
    row.set(`most ${name}`, String(most.get(name)));
  }
}

export async function printTable(
  results: AsyncIterable<Result<TimedOutputs | FrameOutputs>>,
  total: number,
  { backend }: Pipeline,
): Promise<void> {
  const rows: Row[] = [];
  const videos: Row[] = [];
  const most = new Map<string, number>();
  const failures: Failed[] = [];
  const start = performance.now();
  for await (const result of results) {
    if ('error' in result) failures.push(result);
    else if ('ms' in result) rows.push(...rowsOf(result.input, result.outputs, result.ms));
    else {
      if (result.frame === 0) {
        videos.push(new Map([['input', result.input]]));
        most.clear();
      }
      addFrame(videos.at(-1) as Row, result, most);
    }
  }
  if (rows.length > 0) console.log(`${formatTable(rows)}\n`);
  if (videos.length > 0) console.log(`${formatTable(videos)}\n--json gives the results of each frame.\n`);
  printFailures(failures);
  const failed = failures.length > 0 ? `, ${failures.length} failed,` : '';
  const seconds = ((performance.now() - start) / 1000).toFixed(2);
  const ranOn =
    backend.name === 'none' ? '' : ` Backend: ${backend.name}, ${plural(backend.threads, 'thread')}. ${backend.reason}`;
  console.log(`${plural(total, 'input')}${failed} in ${seconds} s.${ranOn}`);
}
