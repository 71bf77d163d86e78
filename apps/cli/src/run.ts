import { isDeepStrictEqual } from 'node:util';
import type { InputBinding, InputFile, Result, RunHooks, RunRequest } from '@inferloom/command';
import {
  bindInputs,
  eachFile,
  isVideoFile,
  listInputs,
  printJsonLine,
  readFixedInputs,
  startWithFlags,
} from '@inferloom/command';
import { getOrInsert } from '@inferloom/core';
import type { Pipeline } from '@inferloom/node/index';
import { formatOptionsOf } from './configs';
import { PACKS } from './packs';
import { printTable, type TimedOutputs } from './run-report';
import { eachFrame, type FrameOutputs } from './run-video';
import { shell } from './shell';

/** Enough that the next pictures are read and decoded by the time that the models are free. */
const PICTURES_AT_ONCE = 4;

/** Gives the pipeline for pictures or the one for videos, and loads it when it is first needed. */
type PipelineFor = (isVideo: boolean) => Promise<Pipeline>;

export async function run(pipeline: string, paths: string[], flags: RunRequest['flags']): Promise<void> {
  const request = { pipeline, paths, flags, formatOptions: formatOptionsOf(flags), shell };
  for (const pack of PACKS) {
    const running = pack.runInstead?.(request);
    if (running) return running;
  }
  const hooks: RunHooks[] = [];
  const started = new Map<unknown, Promise<Pipeline>>();
  try {
    for (const pack of PACKS) hooks.push(...[(await pack.runHooks?.(request)) ?? []].flat());
    const [plain, tracking] = [
      await shell.configOf(pipeline, { option: flags.option }),
      await shell.configOf(pipeline, flags),
    ];
    const pipelineFor: PipelineFor = (isVideo) => {
      const config = isVideo && !isDeepStrictEqual(tracking, plain) ? tracking : plain;
      return getOrInsert(started, config, () =>
        startWithFlags({ jobs: PICTURES_AT_ONCE, ...flags }, (options) =>
          shell.createPipeline(config, { ...options, ...request.formatOptions }),
        ),
      );
    };
    await runFiles(pipelineFor, request, hooks);
  } finally {
    // A pipeline that did not load has thrown already.
    const disposals = [...started.values()].map(async (each) => (await each.catch(() => undefined))?.dispose());
    await Promise.all([...disposals, ...hooks.map((hook) => hook.close?.())]);
  }
}

async function runFiles(pipelineFor: PipelineFor, { paths, flags }: RunRequest, hooks: RunHooks[]): Promise<void> {
  const first = await pipelineFor(flags.videos !== false && (await isVideoFile(paths[0] as string)));
  const binding = bindInputs(first.inputs, flags.input);
  const outputFolders = hooks.flatMap(({ outputFolder }) => outputFolder ?? []);
  const videos = flags.videos === undefined ? 'named' : flags.videos ? 'all' : 'none';
  const files = await listInputs(paths, binding.takesImage, outputFolders, videos);
  for (const hook of hooks) await hook.start?.(files, binding);

  async function* results(): AsyncGenerator<Result<TimedOutputs | FrameOutputs>> {
    for (const [file, ...others] of inGroups(files)) {
      const pipeline = await pipelineFor(file.isVideo === true);
      if (file.isVideo) yield* eachFrame(pipeline, file, readFixedInputs(pipeline.inputs, flags.input), hooks, flags);
      else yield* eachResult(pipeline, [file, ...others], binding, hooks, flags);
    }
  }
  if (flags.json) for await (const result of results()) await printJsonLine(result);
  else await printTable(results(), files.length, first);
}

/** Each video alone, and the other files between them together. */
function inGroups(files: InputFile[]): [InputFile, ...InputFile[]][] {
  const groups: [InputFile, ...InputFile[]][] = [];
  for (const file of files) {
    const last = groups.at(-1);
    if (last && !last[0].isVideo && !file.isVideo) last.push(file);
    else groups.push([file]);
  }
  return groups;
}

function eachResult(
  pipeline: Pipeline,
  files: InputFile[],
  binding: InputBinding,
  hooks: RunHooks[],
  flags: RunRequest['flags'],
): AsyncGenerator<Result<TimedOutputs>> {
  let lastEnd = 0;
  return eachFile(files, { jobs: binding.takesImage ? PICTURES_AT_ONCE : 1, ...flags }, async (file) => {
    const inputs = await binding.read(file.input);
    const start = performance.now();
    let outputs = await pipeline.run(inputs, Object.assign({}, ...hooks.map((hook) => hook.runOptions?.(file))));
    for (const hook of hooks) outputs = hook.transform?.(outputs) ?? outputs;
    // Inputs overlap, so the time in which an earlier one was still at work is left out.
    const ms = Math.round((performance.now() - Math.max(start, lastEnd)) * 10) / 10;
    lastEnd = performance.now();
    for (const hook of hooks) await hook.write?.(file, outputs);
    return { outputs, ms };
  });
}
