import { InferloomError, toJson } from '@inferloom/core';
import type { Pipeline } from '@inferloom/runtime/api';
import { type ModelFlags, optionsOf } from './flags';
import type { InputFile } from './list-inputs';
import { createBar, DownloadBar, timeLeft } from './progress';
import type { PipelineOptions, Shell } from './shell';
import { printError, printNotices, writeStdout } from './terminal';

/** The flags of every command that runs a pipeline on files. */
export interface BatchFlags extends ModelFlags, Pick<PipelineOptions, 'backend' | 'threads'> {
  server?: string;
  json?: boolean;
  jobs?: number;
}

export interface Failed {
  input: string;
  error: InferloomError;
}

export type Result<T> = ({ input: string } & T) | Failed;

/** Calls `start` with the pipeline options that the flags give, and shows the downloads' progress until it is done. */
export async function startWithFlags<Started extends { notices: string[] }>(
  flags: BatchFlags,
  start: (options: PipelineOptions) => Promise<Started>,
): Promise<Started> {
  const { backend, threads, jobs = 1 } = flags;
  const bar = new DownloadBar();
  const onProgress = flags.json ? undefined : bar.update;
  const server = flags.server === undefined ? undefined : { url: flags.server, token: process.env.INFERLOOM_TOKEN };
  const options = { ...optionsOf(flags), backend, threads, concurrency: jobs, onProgress, server };
  const started = await start(options).finally(bar.stop);
  printNotices(started.notices);
  return started;
}

export const startPipeline = (shell: Shell, pipeline: string, flags: BatchFlags, extra?: object): Promise<Pipeline> =>
  startWithFlags(flags, async (options) =>
    shell.createPipeline(await shell.configOf(pipeline, { option: flags.option }), { ...options, ...extra }),
  );

/** JSON lines on the terminal would tear the bar apart. */
export const showsBar = ({ json }: Pick<BatchFlags, 'json'>): boolean => !json || !process.stdout.isTTY;

/** Sets the exit status. What is not the library's own error is a fault, and is thrown on. */
export function failedFile({ input }: InputFile, error: unknown): Failed {
  if (!(error instanceof InferloomError)) throw error;
  process.exitCode = 1;
  return { input, error };
}

/** Works on `jobs` files at once, and yields results in order. A failed file sets the exit status; the rest go on. */
export async function* eachFile<T>(
  files: InputFile[],
  { jobs = 1, json }: BatchFlags,
  work: (file: InputFile) => Promise<T>,
): AsyncGenerator<Result<T>> {
  const bar = showsBar({ json }) ? createBar('{value} of {total}{left}') : undefined;
  const start = performance.now();
  let done = 0;
  const attempt = async (file: InputFile): Promise<Result<T>> => {
    try {
      if (file.error) throw file.error;
      return { input: file.input, ...(await work(file)) };
    } catch (error) {
      return failedFile(file, error);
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

export async function printJsonLine(result: object): Promise<void> {
  const { input, error } = result as Partial<Failed>;
  const line = error ? { input, error: { code: error.code, message: error.message } } : result;
  await writeStdout(`${toJson(line)}\n`);
}

export function printFailures(failures: Failed[]): void {
  for (const { input, error } of failures) printError(error.code, error.message, input.replaceAll('\n', '\\n'));
}
