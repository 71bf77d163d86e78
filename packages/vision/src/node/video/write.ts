import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { describeValue, failure, type Image, isImage } from '@inferloom/core';
import { checkOptions } from '@inferloom/core/check-options';
import { throwFileError } from '@inferloom/store/node/file-error';
import { removeTempFiles, tempPathOf } from '@inferloom/store/node/write-whole';
import { fileIdOf } from '../file-id';
import { encoderArguments, muxerFor } from './encoding';
import { complaintOf, type Started, start } from './ffmpeg';
import { fileHeader, frameHeader } from './matroska';
import { probeVideo, ratioOf, type VideoFile } from './probe';

export interface WriteVideoOptions {
  /** The video that the frames came from. Its sound is copied. */
  source?: string | URL;
}

/** `time` is in seconds. */
export interface TimedImage {
  image: Image;
  time: number;
}

const DEFAULT_RATE = 30;
/** In microseconds. After a longer step back, the frames that follow would be squeezed into an instant, and their sound lost. */
const MAX_STEP_BACK = 500_000;

/** Writes to a temporary file, which gets the real name only once it is complete. */
export class VideoWriter {
  readonly #path: string;
  readonly #temp: string;
  readonly #muxer: string;
  readonly #source: VideoFile | undefined;
  #encoder: Started | undefined;
  #size = '';
  #timestamp = Number.NEGATIVE_INFINITY;

  private constructor(path: string, source: VideoFile | undefined) {
    this.#path = path;
    this.#temp = tempPathOf(resolve(path));
    this.#muxer = muxerFor(path);
    this.#source = source;
  }

  static async open(path: string, from: WriteVideoOptions['source']): Promise<VideoWriter> {
    const source = from === undefined ? undefined : await probeVideo(from);
    if (source && (await fileIdOf(source.path)) === (await fileIdOf(path)))
      throw failure('invalid-options', `${path} is the source, and would be written over.`, 'Name another file.');
    const writer = new VideoWriter(path, source);
    await mkdir(dirname(path), { recursive: true }).catch(throwFileError(path));
    return writer;
  }

  /** Resolves once ffmpeg has taken the pixels. */
  async write({ image, time }: TimedImage): Promise<void> {
    if (!isImage(image) || !Number.isFinite(time)) {
      const reason = `A frame's image is ${describeValue(image)}, and its time is ${describeValue(time)}.`;
      throw failure('invalid-input', reason, 'Give { image: { width, height, data }, time }, as readVideo does.');
    }
    const size = `${image.width}×${image.height}`;
    this.#size ||= size;
    if (size !== this.#size)
      throw failure('invalid-input', `A frame is ${size}, and the first was ${this.#size}.`, 'Give them one size.');
    this.#encoder ??= this.#start(image);
    const timestamp = Math.max(0, Math.round(time * 1e6));
    if (timestamp < this.#timestamp - MAX_STEP_BACK) {
      const reason = `The frames' time goes back from ${(this.#timestamp / 1e6).toFixed(3)} s to ${time.toFixed(3)} s.`;
      const remedy = 'If the video is of joined recordings, encode it again first: ffmpeg -i joined.mpg whole.mp4';
      throw failure('invalid-input', reason, remedy);
    }
    // A container refuses a time that repeats or goes back.
    const tick = Math.ceil(1e6 * (ratioOf(this.#source?.video.time_base) ?? 0.001));
    this.#timestamp = timestamp > this.#timestamp ? timestamp : this.#timestamp + tick;
    const pipe = this.#encoder.child.stdin as Writable;
    pipe.write(frameHeader(image, this.#timestamp));
    const pixels = new Uint8Array(image.data.buffer, image.data.byteOffset, image.data.length);
    if (await new Promise((done) => pipe.write(pixels, done))) throw this.#failure((await this.#encoder.ended).lines);
  }

  async finish(): Promise<void> {
    if (!this.#encoder) throw failure('invalid-input', 'There are no frames to write.', 'Give at least one.');
    this.#encoder.child.stdin?.end();
    const { isOk, lines } = await this.#encoder.ended;
    // Some releases exit with 0 after a full disk.
    if (!isOk || lines.some((line) => /^Error (writing trailer|closing file)/.test(line))) throw this.#failure(lines);
    await rename(this.#temp, this.#path).catch(throwFileError(this.#path));
    await removeTempFiles(this.#path);
  }

  /** Call this whatever happened. It removes what was not finished. */
  async close(): Promise<void> {
    await this.#encoder?.stop();
    await rm(this.#temp, { force: true }).catch(() => {});
  }

  #start(first: Image): Started {
    const args = [...encoderArguments(this.#muxer, first, this.#source), `file:${this.#temp}`];
    const encoder = start('ffmpeg', args, ['pipe', 'ignore', 'pipe']);
    const { avg_frame_rate: mean, r_frame_rate: base } = this.#source?.video ?? {};
    // A write that fails tells its own callback.
    encoder.child.stdin?.on('error', () => {}).write(fileHeader(first, ratioOf(mean) ?? ratioOf(base) ?? DEFAULT_RATE));
    return encoder;
  }

  #failure(lines: string[]): Error {
    const remedy = 'Check the folder and the disk, and that ffmpeg has libx264, or libvpx for WebM.';
    return failure('file-error', `${this.#path} could not be written: ${complaintOf(lines)}`, remedy);
  }
}

/**
 * Encodes frames as a video, in the format of the path's extension. Each frame keeps its time. After a failure, no file is left.
 *
 * @example
 * await writeVideo('copy.mp4', readVideo('clip.mov'), { source: 'clip.mov' });
 */
export async function writeVideo(
  path: string,
  frames: AsyncIterable<TimedImage> | Iterable<TimedImage>,
  options: WriteVideoOptions = {},
): Promise<void> {
  checkOptions(options, ['source']);
  const writer = await VideoWriter.open(path, options.source);
  try {
    for await (const frame of frames) await writer.write(frame);
    await writer.finish();
  } finally {
    await writer.close();
  }
}
