import { once } from 'node:events';
import { InferloomError } from '@inferloom/core';
import { toJson } from '@inferloom/core/values/json';
import { createPipeline, type Pipeline, type PipelineOptions } from '@inferloom/node/index';
import type { InputFile } from './inputs';
import { createBar, DownloadBar, timeLeft } from './progress';
import { configOf, type ModelFlags, type OvmsFlags, optionsOf, printNotices } from './target';
import { printable } from './terminal';

/** The flags of every command that runs a pipeline on files. */
export interface BatchFlags extends ModelFlags, Pick<PipelineOptions, 'backend' | 'threads'> {
  server?: string;
  json?: boolean;
  jobs: number;
}

export interface Failed {
  input: string;
  error: InferloomError;
}

export type Result<T> = ({ input: string } & T) | Failed;

export function pipelineOptions(flags: BatchFlags, downloads: DownloadBar, ovms?: OvmsFlags): PipelineOptions {
  const { backend, threads, jobs } = flags;
  const onProgress = flags.json ? undefined : downloads.update;
  const server = flags.server === undefined ? undefined : { url: flags.server, token: process.env.INFERLOOM_TOKEN };
  return { ...optionsOf(flags), ...ovms, backend, threads, concurrency: jobs, onProgress, server };
}

export async function startPipeline(target: string, flags: BatchFlags, ovms?: OvmsFlags): Promise<Pipeline> {
  const downloads = new DownloadBar();
  const options = pipelineOptions(flags, downloads, ovms);
  const pipeline = await createPipeline(configOf(target), options).finally(downloads.stop);
  printNotices(pipeline.notices);
  return pipeline;
}

/** Keeps `jobs` files in hand, and gives their results in order. A bad file sets the exit status and stops no other. */
export async function* eachFile<T>(
  files: InputFile[],
  { jobs, json }: BatchFlags,
  work: (file: InputFile) => Promise<T>,
): AsyncGenerator<Result<T>> {
  const bar = json ? undefined : createBar('{value} of {total}{left}');
  const start = performance.now();
  let done = 0;
  const attempt = async (file: InputFile): Promise<Result<T>> => {
    try {
      if (file.error) throw file.error;
      return { input: file.input, ...(await work(file)) };
    } catch (error) {
      if (!(error instanceof InferloomError)) throw error;
      process.exitCode = 1;
      return { input: file.input, error };
    } finally {
      bar?.increment({ left: timeLeft(performance.now() - start, ++done, files.length) });
    }
  };
  bar?.start(files.length, 0, { left: '' });
  try {
    const started: Promise<Result<T>>[] = [];
    for (const file of files) {
      if (started.push(attempt(file)) === jobs) yield started.shift() as Promise<Result<T>>;
    }
    yield* started;
  } finally {
    bar?.stop();
  }
}

export async function printLine(result: object): Promise<void> {
  const { input, error } = result as Partial<Failed>;
  const line = error ? { input, error: { code: error.code, message: error.message } } : result;
  if (!process.stdout.write(`${toJson(line)}\n`)) await once(process.stdout, 'drain');
}

export function printFailures(failures: Failed[]): void {
  for (const { input, error } of failures)
    console.error(printable(`${input.replaceAll('\n', '\\n')}: error (${error.code}): ${error.message}`));
}
