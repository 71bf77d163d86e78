import { defineStep, described, failure, type Image, options, withDefault } from '@inferloom/core';
import * as z from 'zod/mini';
import { MAP_TO_MAP } from './values';

export type ReadVideo = (path: string) => AsyncGenerator<{ frame: number; image: Image }, void>;

async function* framesOf(read: ReadVideo, path: string, loop: boolean, skip: number): ReturnType<ReadVideo> {
  do for await (const each of read(path)) if (each.frame % (skip + 1) === 0) yield each;
  while (loop);
}

/** `base` is the config's address. One that was downloaded may not read this machine's files. */
export const videoFrame = (read: ReadVideo | undefined, base: string | undefined) =>
  defineStep({
    name: 'konduit.videoFrame',
    description: "Gives only the next frame of the config's video, whatever it was given.",
    options: options({
      path: described('The video file.', z.string()),
      key: withDefault("The frame's key.", z.string(), 'image'),
      loop: withDefault('Starts again after the last frame.', z.boolean(), true),
      skip: withDefault('The frames to pass over after each.', z.int().check(z.gte(0)), 0),
    }),
    stateful: true,
    ...MAP_TO_MAP,
    async load({ options: { path, loop, skip } }) {
      if (!read || !base?.startsWith('file:')) {
        const remedy = 'Remove the step, and give the video to runVideo, from "inferloom/video".';
        throw failure('invalid-config', 'VIDEO_CAPTURE runs only in Node, from a local config.', remedy);
      }
      // A file that cannot be read fails the start, and not the first request.
      const trial = read(path);
      await trial.next().finally(() => trial.return());
      const open = () => framesOf(read, path, loop, skip);
      return { open, frames: open() };
    },
    async run(_, { options: { key }, state }) {
      const { frames } = state;
      const next = await frames.next().catch((thrown) => {
        state.frames = state.open();
        throw thrown;
      });
      if (!next.done) return { data: { [key]: next.value.image } };
      throw failure('step-failed', 'The video has ended.', 'Set "loop" to true, or load the pipeline again.');
    },
    async dispose({ frames }) {
      await frames.return();
    },
  });
