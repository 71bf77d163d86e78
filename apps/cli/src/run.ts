import type { Failed, Result, Row, RunHooks, RunRequest } from '@inferloom/command';
import {
  bindInputs,
  eachFile,
  formatTable,
  listInputs,
  plural,
  printFailures,
  printJsonLine,
  startPipeline,
} from '@inferloom/command';
import type { Pipeline } from '@inferloom/node/index';
import { formatOptionsOf } from './configs';
import { PACKS } from './packs';
import { rowsOf } from './run-table';
import { shell } from './shell';

interface TimedOutputs {
  outputs: Record<string, unknown>;
  ms: number;
}

export async function run(pipeline: string, paths: string[], flags: RunRequest['flags']): Promise<void> {
  const request = { pipeline, paths, flags, formatOptions: formatOptionsOf(flags), shell };
  for (const pack of PACKS) {
    const running = pack.runInstead?.(request);
    if (running) return running;
  }
  const hooks: RunHooks[] = [];
  let started: Pipeline | undefined;
  try {
    for (const pack of PACKS) hooks.push((await pack.runHooks?.(request)) ?? {});
    started = await startPipeline(shell, pipeline, flags, request.formatOptions);
    await runFiles(started, request, hooks);
  } finally {
    await Promise.all([started?.dispose(), ...hooks.map((hook) => hook.close?.())]);
  }
}

async function runFiles(pipeline: Pipeline, { paths, flags }: RunRequest, hooks: RunHooks[]): Promise<void> {
  const binding = bindInputs(pipeline.inputs, flags.input);
  const outputFolders = hooks.flatMap(({ outputFolder }) => outputFolder ?? []);
  const files = await listInputs(paths, binding.takesImage, outputFolders);
  for (const hook of hooks) hook.start?.(files, binding);
  const results = eachFile(files, flags, async (file): Promise<TimedOutputs> => {
    const inputs = await binding.read(file.input);
    const start = performance.now();
    let outputs = await pipeline.run(inputs, Object.assign({}, ...hooks.map((hook) => hook.runOptions?.(file))));
    for (const hook of hooks) outputs = hook.transform?.(outputs) ?? outputs;
    const ms = Math.round((performance.now() - start) * 10) / 10;
    for (const hook of hooks) await hook.write?.(file, outputs);
    return { outputs, ms };
  });
  if (flags.json) for await (const result of results) await printJsonLine(result);
  else await printTable(results, files.length, pipeline);
}

async function printTable(
  results: AsyncIterable<Result<TimedOutputs>>,
  total: number,
  { backend }: Pipeline,
): Promise<void> {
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
