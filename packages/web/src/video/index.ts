// What `inferloom/video` exports in a page.
import { failure, reasonOf } from '@inferloom/core/errors';
import { type Frame, type RunVideo, videoRunner } from '@inferloom/runtime/stream/recorded';

export type { Frame, FrameResult, VideoOptions } from '@inferloom/runtime/stream/recorded';

/** A `File` or other `Blob`, or a URL. Either is read in parts. */
export type VideoSource = Blob | URL | string;
export type FrameCanvas = HTMLCanvasElement | OffscreenCanvas;

/**
 * Decodes every frame of a video file, in order, with WebCodecs. A damaged file throws after the frames that could be read.
 *
 * @example
 * for await (const { image, time } of readVideo(input.files[0])) context.drawImage(image, 0, 0);
 */
export async function* readVideo(source: VideoSource): AsyncGenerator<Frame<FrameCanvas>, void> {
  if (typeof VideoDecoder === 'undefined') {
    const remedy = 'Serve the page over HTTPS or from localhost, or play the file in a <video> and stream that.';
    throw failure('backend-unavailable', 'Video files need WebCodecs, which this page does not have.', remedy);
  }
  const { decodeVideo } = await import('./decode').catch((cause) => {
    const reason = `The video demuxer did not load: ${reasonOf(cause)}`;
    throw failure('backend-unavailable', reason, "Check that the app's build serves all of its files.", cause);
  });
  yield* decodeVideo(source);
}

/**
 * Runs a pipeline on every frame of a video file, in order. Tracking goes by the file's own times, so it gives the same
 * results on a slow machine as on a fast one.
 *
 * @example
 * for await (const { frame, time, outputs } of runVideo(pipeline, input.files[0])) console.log(frame, time, outputs);
 */
export const runVideo: RunVideo<VideoSource, FrameCanvas> = videoRunner(readVideo);
