// Runs a pipeline on every frame of a video file. A platform supplies the decoder.
import { checkOptions } from '@inferloom/core/check-options';
import { failure, InferloomError } from '@inferloom/core/errors';
import type { Pipeline, StreamOptions } from '../api';

export interface Frame<Picture> {
  /** Upright, with square pixels. It is yours to keep or change. */
  image: Picture;
  /** Counts from 0. */
  frame: number;
  /** When it is shown, in seconds from the start of the file. */
  time: number;
  /** From 0 to 1, if the file says how long it is. */
  progress?: number;
}

export interface FrameResult<Picture, Out = Record<string, unknown>> extends Frame<Picture> {
  outputs: Out;
}

export type VideoOptions<In> = Pick<StreamOptions<In>, 'signal' | 'inputs' | 'onTimings'>;

/** `runVideo`, given a platform's forms of a file and of a frame. */
export type RunVideo<Source, Picture> = <In, Out>(
  pipeline: Pipeline<In, Out, never>,
  source: Source,
  options?: VideoOptions<In>,
) => AsyncGenerator<FrameResult<Picture, Out>, void>;

type Place = Pick<Frame<unknown>, 'frame' | 'time'>;

const describePlace = ({ frame, time }: Place): string => `frame ${frame}, at ${time.toFixed(3)} s`;

export const progressOf = (time: number, duration: number | null | undefined): Pick<Frame<unknown>, 'progress'> =>
  duration ? { progress: Math.min(1, Math.max(0, time / duration)) } : {};

/** `last` is the last frame that was read. */
export function damagedVideo(last: Place | undefined, why: string, cause?: unknown): InferloomError {
  const place = last ? `after ${describePlace(last)}` : 'before its first frame';
  const remedy = 'Check that it was copied whole. Encoding it again with ffmpeg keeps what is left of it.';
  return failure('invalid-image', `The video is damaged, and reading stopped ${place}: ${why}`, remedy, cause);
}

/** Works on the next item while the reader is busy with this one. */
async function* readAhead<T>(source: AsyncGenerator<T, void>): AsyncGenerator<T, void> {
  try {
    for (let next = source.next(); ; ) {
      const { done, value } = await next;
      if (done) return;
      next = source.next();
      // A failure is thrown when its turn comes.
      next.catch(() => {});
      yield value;
    }
  } finally {
    await source.return();
  }
}

async function* runEach<Picture, In, Out>(
  pipeline: Pipeline<In, Out, never>,
  frames: AsyncGenerator<Frame<Picture>, void>,
  options: VideoOptions<In>,
): AsyncGenerator<FrameResult<Picture, Out>, void> {
  checkOptions(options, ['signal', 'inputs', 'onTimings']);
  await pipeline.ready;
  let current: Frame<Picture>;
  async function* images(): AsyncGenerator<In[keyof In]> {
    for await (current of readAhead(frames)) yield current.image as In[keyof In];
  }
  // A live stream would skip the frame on which its worker crashed.
  function onError(error: InferloomError): never {
    const reason = `In ${describePlace(current)}: ${error.reason}`;
    throw new InferloomError(error.code, { ...error.toJSON(), reason, cause: error.cause });
  }
  const clock = (): number => current.time * 1000;
  const resultOf = (outputs: Out): FrameResult<Picture, Out> => ({ ...current, outputs });
  for await (const outputs of pipeline.stream(images(), { ...options, everyFrame: true, clock, onError }))
    yield resultOf(outputs);
}

/** Decoding, the pipeline and the caller each work on a frame at the same time. */
export const videoRunner =
  <Source, Picture>(read: (source: Source) => AsyncGenerator<Frame<Picture>, void>): RunVideo<Source, Picture> =>
  (pipeline, source, options = {}) =>
    readAhead(runEach(pipeline, read(source), options));
