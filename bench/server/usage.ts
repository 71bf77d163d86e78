// What a server and its workers' processes use together.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

function familyOf(pid: number): { pid: number; kilobytes: number }[] {
  const rows = String(execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=']))
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  return rows.filter((row) => row.slice(0, 2).includes(pid)).map(([pid, , kilobytes]) => ({ pid, kilobytes }));
}

/** Shared libraries count once for each process. */
export const residentMb = (pid: number): number =>
  familyOf(pid).reduce((sum, { kilobytes }) => sum + kilobytes * 1.024e-3, 0);

/** On Linux, which counts user and system time in hundredths of a second. */
export function cpuMs(pid: number): number {
  const ticks = familyOf(pid).flatMap((each) =>
    readFileSync(`/proc/${each.pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13),
  );
  return ticks.reduce((sum, count) => sum + Number(count) * 10, 0);
}
