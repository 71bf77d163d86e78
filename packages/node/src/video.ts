// What `inferloom/video` exports in Node.
import type { Image } from '@inferloom/core';
import { type RunVideo, videoRunner } from '@inferloom/runtime/stream/recorded';
import { readVideo } from '@inferloom/vision/node/video/read';

export type { Frame, FrameResult, VideoOptions } from '@inferloom/runtime/stream/recorded';
export { type TimedImage, type WriteVideoOptions, writeVideo } from '@inferloom/vision/node/video/write';
export { readVideo };

/**
 * Runs a pipeline on every frame of a video file, in order. Tracking goes by the file's own times, so it gives the same
 * results on a slow machine as on a fast one.
 *
 * @example
 * for await (const { frame, time, outputs } of runVideo(pipeline, 'clip.mp4')) console.log(frame, time, outputs);
 */
export const runVideo: RunVideo<string | URL, Image> = videoRunner(readVideo);
