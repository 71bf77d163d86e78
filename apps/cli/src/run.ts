import { once } from 'node:events';
import { failure, InferloomError } from '@inferloom/core';
import { createPipeline, type Pipeline, type PipelineOptions } from '@inferloom/node/index';
import { type Binding, bindInputs, type InputFile, listInputs } from './inputs';
import { toJson } from './json';
import { createBar, DownloadBar, timeLeft } from './progress';
import { formatTable, type Row, rowsOf } from './table';
import { configOf, type ModelFlags, optionsOf } from './target';
import { plural, printable } from './terminal';

interface RunFlags extends ModelFlags, Pick<PipelineOptions, 'backend' | 'threads'> {
  json?: boolean;
  draw?: string;
  input?: Record<string, string>;
  jobs: number;
}

type Result = { input: string } & ({ outputs: Record<string, unknown>; ms: number } | { error: InferloomError });

export async function run(target: string, paths: string[], flags: RunFlags): Promise<void> {
  const downloads = new DownloadBar();
  const { backend, threads, jobs } = flags;
  const options = {
    ...optionsOf(flags),
    backend,
    threads,
    concurrency: jobs,
    onProgress: flags.json ? undefined : downloads.update,
  };
  const pipeline = await createPipeline(configOf(target), options).finally(downloads.stop);
  try {
    const binding = bindInputs(pipeline.inputs, flags.input);
    const files = await listInputs(paths, binding.takesPictures, flags.draw);
    const drawFile = flags.draw === undefined ? undefined : await drawer(files, flags.draw, binding);
    const runFile = async (file: InputFile): Promise<Result> => {
      try {
        if (file.error) throw file.error;
        const inputs = await binding.read(file.input);
        const start = performance.now();
        const outputs = await pipeline.run(inputs);
        const ms = Math.round((performance.now() - start) * 10) / 10;
        await drawFile?.(file, outputs);
        return { input: file.input, outputs, ms };
      } catch (error) {
        if (!(error instanceof InferloomError)) throw error;
        process.exitCode = 1;
        return { input: file.input, error };
      }
    };
    const results = inOrder(files, jobs, runFile);
    await (flags.json ? printLines(results) : printTable(results, files.length, pipeline));
  } finally {
    await pipeline.dispose();
  }
}

async function drawer(
  files: InputFile[],
  folder: string,
  binding: Binding,
): Promise<(file: InputFile, outputs: unknown) => Promise<void>> {
  if (!binding.takesPictures)
    throw failure('invalid-options', '--draw needs a pipeline that takes one picture.', 'Leave it out.');
  const { draw, planDrawings } = await import('./draw');
  const paths = planDrawings(files, folder);
  return (file, outputs) => draw(file.input, outputs, paths.get(file) as string);
}

/** Keeps `jobs` files in hand, and gives their results in the order of the files. */
async function* inOrder(
  files: InputFile[],
  jobs: number,
  work: (file: InputFile) => Promise<Result>,
): AsyncGenerator<Result> {
  const started: Promise<Result>[] = [];
  for (const file of files) {
    if (started.push(work(file)) === jobs) yield started.shift() as Promise<Result>;
  }
  yield* started;
}

async function printLines(results: AsyncIterable<Result>): Promise<void> {
  for await (const result of results) {
    const line =
      'error' in result
        ? { input: result.input, error: { code: result.error.code, message: result.error.message } }
        : result;
    if (!process.stdout.write(`${toJson(line)}\n`)) await once(process.stdout, 'drain');
  }
}

async function printTable(results: AsyncIterable<Result>, total: number, { backend }: Pipeline): Promise<void> {
  const bar = createBar('{value} of {total}{left}');
  const rows: Row[] = [];
  const failures: string[] = [];
  const start = performance.now();
  let done = 0;
  bar.start(total, 0, { left: '' });
  try {
    for await (const result of results) {
      if ('error' in result) failures.push(`${result.input}: error (${result.error.code}): ${result.error.message}`);
      else rows.push(...rowsOf(result.input, result.outputs, result.ms));
      bar.increment({ left: timeLeft(performance.now() - start, ++done, total) });
    }
  } finally {
    bar.stop();
  }
  if (rows.length > 0) console.log(`${formatTable(rows)}\n`);
  for (const line of failures) console.error(printable(line));
  const failed = failures.length > 0 ? `, ${failures.length} failed,` : '';
  const seconds = ((performance.now() - start) / 1000).toFixed(2);
  const ranOn =
    backend.name === 'none' ? '' : ` Backend: ${backend.name}, ${plural(backend.threads, 'thread')}. ${backend.reason}`;
  console.log(`${plural(total, 'input')}${failed} in ${seconds} s.${ranOn}`);
}
