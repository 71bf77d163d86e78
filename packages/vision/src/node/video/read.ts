import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { Image } from '@inferloom/core';
import { flattenAlpha } from '@inferloom/core/values/pixels';
import { damagedVideo, type Frame, progressOf } from '@inferloom/runtime/stream/recorded';
import { complaintOf, inputArguments, PIXEL_LIMIT, start } from './ffmpeg';
import { splitPam } from './pam';
import { probeVideo, ratioOf, type VideoFile } from './probe';

/** ffmpeg turns the frames upright before these. */
const FILTERS = [
  // As browsers do, non-square pixels only ever stretch the picture.
  "scale='max(iw,round(iw*sar))':'max(ih,round(ih/sar))'",
  'format=rgba',
  // Each frame's timestamp goes to a pipe of its own, in microseconds. Only frames that have the key are printed.
  'settb=AVTB',
  'metadata=add:key=inferloom:value=1',
  "metadata=print:key=inferloom:direct=1:file='pipe\\:3'",
];

function decoderArguments({ path, video }: VideoFile): string[] {
  return [
    // Without -xerror, a damaged frame would be patched up or skipped in silence.
    ...['-nostdin', '-xerror', '-copyts', ...PIXEL_LIMIT, ...inputArguments(path)],
    ...['-map', `0:${video.index}`, '-vf', FILTERS.join(',')],
    // No frame is repeated or dropped to keep a rate.
    ...['-fps_mode', 'passthrough', '-enc_time_base', '1:1000000'],
    ...['-c:v', 'pam', '-threads', '1', '-f', 'image2pipe', 'pipe:1'],
  ];
}

/** It listens from the start: Node throws away what a child that has ended left in a pipe with no reader. */
function timestampsOf(pipe: Readable): () => Promise<number> {
  const lines = createInterface({ input: pipe })[Symbol.asyncIterator]();
  return async () => {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const [, timestamp] = /^frame:\d+ +pts:(\S+)/.exec(line.value) ?? [];
      if (timestamp) return Number(timestamp);
    }
    return Number.NaN;
  };
}

/** ffmpeg takes the end of an AVI file for the end of its video, though the header gives the length. */
function isCutAvi({ format, video }: VideoFile, lastTime: number): boolean {
  const tick = ratioOf(video.time_base) ?? 0;
  // It may end with a few empty frames, which repeat the last.
  return format === 'avi' && Number(video.nb_frames) * tick - lastTime > Math.max(0.5, 3 * tick);
}

/**
 * Decodes every frame of a video file, in order, with ffmpeg. A damaged file throws after the frames that could be read.
 *
 * @example
 * for await (const { frame, time, image } of readVideo('clip.mp4')) console.log(frame, time, image.width);
 */
export async function* readVideo(source: string | URL): AsyncGenerator<Frame<Image>, void> {
  const file = await probeVideo(source);
  const { child, ended, stop } = start('ffmpeg', decoderArguments(file), ['ignore', 'pipe', 'pipe', 'pipe']);
  let last: { frame: number; time: number } | undefined;
  try {
    const nextTimestamp = timestampsOf(child.stdio[3] as Readable);
    for await (const image of splitPam(child.stdout as Readable)) {
      const time = ((await nextTimestamp()) - Math.round(file.start * 1e6)) / 1e6;
      if (Number.isNaN(time)) throw damagedVideo(last, 'A frame has no time.');
      last = { frame: (last?.frame ?? -1) + 1, time };
      yield { ...last, ...progressOf(time, file.duration), image: flattenAlpha(image) };
    }
    const { isOk, lines } = await ended;
    // A demuxer that meets the end too soon only complains. Decoders also complain of files that play well.
    const fromDemuxer = lines.filter((line) => line.startsWith(`[${file.format} @`));
    if (!isOk || fromDemuxer.length > 0) throw damagedVideo(last, complaintOf([...fromDemuxer, ...lines]));
    if (!last) throw damagedVideo(last, 'It has no frames.');
    if (isCutAvi(file, last.time)) throw damagedVideo(last, 'The file ends too soon.');
  } finally {
    await stop();
  }
}
