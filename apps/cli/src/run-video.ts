import type { BatchFlags, InputFile, Result, RunHooks, VideoResults } from '@inferloom/command';
import { createBar, failedFile, printable, showsBar, timeLeft } from '@inferloom/command';
import type { Pipeline } from '@inferloom/node/index';

export interface FrameOutputs {
  frame: number;
  time: number;
  outputs: Record<string, unknown>;
}

/** A result for each frame. A failure is the last result, and sets the exit status. */
export async function* eachFrame(
  pipeline: Pipeline,
  file: InputFile,
  inputs: Record<string, unknown>,
  hooks: RunHooks[],
  flags: BatchFlags,
): AsyncGenerator<Result<FrameOutputs>> {
  const { input } = file;
  const bar = showsBar(flags) ? createBar('{name}: frame {frame}{left}') : undefined;
  const start = performance.now();
  bar?.start(1, 0, { name: printable(file.name).replaceAll('\n', ' '), frame: 0, left: '' });
  try {
    if (file.error) throw file.error;
    const { runVideo } = await import('@inferloom/node/video');
    const results = hooks.reduce<VideoResults>(
      (earlier, hook) => hook.video?.(file, earlier) ?? earlier,
      runVideo(pipeline, input, { inputs }),
    );
    for await (const { frame, time, progress = 0, outputs } of results) {
      bar?.update(progress, { frame, left: progress > 0 ? timeLeft(performance.now() - start, progress, 1) : '' });
      yield { input, frame, time, outputs };
    }
  } catch (error) {
    yield failedFile(file, error);
  } finally {
    bar?.stop();
  }
}
