import { availableParallelism, cpus } from 'node:os';
import { tableOf } from '../table';
import type { Adapter } from './dawn';
import type { Row } from './race';

const REFUSAL =
  'No times: this adapter is software. It runs shaders on the CPU, so its times say nothing of a GPU. Only the results were checked.';

export function checkOf({ error, failure }: Row): string {
  const size = error === undefined ? '' : ` (${error === 0 ? 'exact' : error.toExponential(1)})`;
  if (failure) return `FAILED${size}: ${failure.replace(/[\s|]+/g, ' ')}`;
  return error === undefined ? 'reference' : `right${size}`;
}

const timesOf = ({ times }: Row): string[] =>
  times ? [times.medianMs.toFixed(2), times.p90Ms.toFixed(2), times.startMs.toFixed(0)] : ['', '', ''];

/** The results, in Markdown. `version` names what was packed. */
export function reportOf({ name, isSoftware, hasHalves }: Adapter, rows: Row[], version: string): string {
  const header = ['Work', 'Way', 'Ran as', 'Check', ...(isSoftware ? [] : ['Median, ms', '90%, ms', 'Start, ms'])];
  const cells = rows.map((row) => [row.work, row.way, row.by ?? '', checkOf(row), ...(isSoftware ? [] : timesOf(row))]);
  const facts = [
    `- Adapter: ${name}, ${hasHalves ? 'with' : 'without'} float16`,
    `- CPU: ${cpus()[0]?.model}, ${availableParallelism()} cores`,
    `- ${version}, Node ${process.versions.node}`,
  ];
  return `${[facts.join('\n'), ...(isSoftware ? [REFUSAL] : []), tableOf(header, cells)].join('\n\n')}\n`;
}
