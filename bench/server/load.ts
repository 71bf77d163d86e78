// The ways to put load on a server.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** A request: where it goes, the file that is its body, and that file's type. */
export interface Target {
  url: string;
  file: string;
  type: string;
}

export interface Speed {
  perSecond: number;
  medianMs: number;
  p99Ms: number;
}

const SCRIPT = fileURLToPath(new URL('post.lua', import.meta.url));

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] as number;

/** Each of wrk's connections sends its next request when the last is answered. */
export async function closedLoop({ url, file, type }: Target, clients: number, seconds: number): Promise<Speed> {
  const args = ['-t1', `-c${clients}`, `-d${seconds}s`, '--timeout', '30s', '-s', SCRIPT, url, '--', file, type];
  const { stdout } = await promisify(execFile)('wrk', args).catch((thrown) => {
    throw thrown.code === 'ENOENT' ? new Error('This benchmark needs wrk, which apt and Homebrew have.') : thrown;
  });
  const { failed, ...speed } = JSON.parse(stdout.trim().split('\n').at(-1) as string);
  if (failed > 0) throw new Error(`${failed} requests to ${url} failed.`);
  return speed;
}

/** The same, for calls in this process. Like wrk, it counts those that end in time. */
export async function closedLoopOf(clients: (() => Promise<unknown>)[], seconds: number): Promise<Speed> {
  const end = performance.now() + seconds * 1000;
  const times: number[] = [];
  await Promise.all(
    clients.map(async (call) => {
      for (let start = performance.now(); start < end; start = performance.now()) {
        await call();
        if (performance.now() < end) times.push(performance.now() - start);
      }
    }),
  );
  return { perSecond: times.length / seconds, medianMs: percentile(times, 0.5), p99Ms: percentile(times, 0.99) };
}

const agent = new Agent({ keepAlive: true });

/** The status of the answer, or the code of the error that came in its place. */
function send(url: string, body?: Buffer, type = ''): Promise<string> {
  return new Promise((resolve) => {
    request(url, { agent, method: body ? 'POST' : 'GET', headers: { 'content-type': type } })
      .on('response', (answer) => answer.resume().on('end', () => resolve(String(answer.statusCode))))
      .on('error', (error: NodeJS.ErrnoException) => resolve(error.code ?? error.message))
      .end(body);
  });
}

/** Sends at a fixed rate, whatever comes back, and counts the outcomes. wrk cannot. */
export async function openLoop({ url, file, type }: Target, perSecond: number, seconds: number) {
  const body = readFileSync(file);
  const start = performance.now();
  const answers: Promise<string>[] = [];
  while (answers.length < perSecond * seconds) {
    while (answers.length < ((performance.now() - start) / 1000) * perSecond) answers.push(send(url, body, type));
    await sleep(5);
  }
  const outcomes: Record<string, number> = {};
  for (const outcome of await Promise.all(answers)) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  return { sent: answers.length, outcomes };
}

/** Takes a sample again and again, until the work ends. */
export async function sampleDuring<T>(work: Promise<unknown>, everyMs: number, take: () => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  const ended = work.then(() => true);
  while (!(await Promise.race([ended, sleep(everyMs)]))) samples.push(await take());
  return samples;
}

export async function timeHealthCheck(origin: string): Promise<number> {
  const start = performance.now();
  const outcome = await send(`${origin}/v2/health/ready`);
  if (outcome !== '200') throw new Error(`The health check of ${origin} gave ${outcome}.`);
  return performance.now() - start;
}
