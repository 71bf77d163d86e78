import { failure } from '@inferloom/core';
import type { Pipeline } from '@inferloom/node/index';
import { type MatchFlags, openForMatching, withMatches } from '../../../packages/faces/src/cli/match';
import { type BatchFlags, eachFile, type Failed, printFailures, printLine, type Result, startPipeline } from './batch';
import { type Binding, bindInputs, type InputFile, listInputs } from './inputs';
import { formatTable, type Row, rowsOf } from './table';
import type { OvmsFlags } from './target';
import { plural } from './terminal';

interface RunFlags extends BatchFlags, MatchFlags, OvmsFlags {
  draw?: string;
  input?: Record<string, string>;
}

interface Ran {
  outputs: Record<string, unknown>;
  ms: number;
}

export async function run(target: string, paths: string[], flags: RunFlags): Promise<void> {
  const gallery = await openForMatching(flags);
  const pipeline = await startPipeline(target, flags, {
    pipeline: flags.pipeline,
    abortOnZeroShards: flags.abortOnZeroShards,
  });
  try {
    const binding = bindInputs(pipeline.inputs, flags.input);
    const files = await listInputs(paths, binding.takesPictures, flags.draw);
    const drawFile = flags.draw === undefined ? undefined : await drawer(files, flags.draw, binding);
    const results = eachFile(files, flags, async (file): Promise<Ran> => {
      const inputs = await binding.read(file.input);
      const start = performance.now();
      const found = await pipeline.run(inputs);
      const outputs = gallery ? withMatches(found, gallery) : found;
      const ms = Math.round((performance.now() - start) * 10) / 10;
      await drawFile?.(file, outputs);
      return { outputs, ms };
    });
    if (flags.json) for await (const result of results) await printLine(result);
    else await printTable(results, files.length, pipeline);
  } finally {
    await Promise.all([pipeline.dispose(), gallery?.close()]);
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

async function printTable(results: AsyncIterable<Result<Ran>>, total: number, { backend }: Pipeline): Promise<void> {
  const rows: Row[] = [];
  const failures: Failed[] = [];
  const start = performance.now();
  for await (const result of results) {
    if ('error' in result) failures.push(result);
    else rows.push(...rowsOf(result.input, result.outputs, result.ms));
  }
  if (rows.length > 0) console.log(`${formatTable(rows)}\n`);
  printFailures(failures);
  const failed = failures.length > 0 ? `, ${failures.length} failed,` : '';
  const seconds = ((performance.now() - start) / 1000).toFixed(2);
  const ranOn =
    backend.name === 'none' ? '' : ` Backend: ${backend.name}, ${plural(backend.threads, 'thread')}. ${backend.reason}`;
  console.log(`${plural(total, 'input')}${failed} in ${seconds} s.${ranOn}`);
}
