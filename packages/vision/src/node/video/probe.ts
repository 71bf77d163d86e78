import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { failure } from '@inferloom/core/errors';
import { checkImageSize } from '@inferloom/core/values/pixels';
import { throwFileError } from '@inferloom/store/node/file-error';
import { complaintOf, inputArguments, PIXEL_LIMIT, start } from './ffmpeg';

/** A stream, in ffprobe's words. */
export interface Track {
  index: number;
  codec_type: string;
  codec_name?: string;
  width: number;
  height: number;
  sample_aspect_ratio?: string;
  time_base: string;
  avg_frame_rate: string;
  r_frame_rate: string;
  nb_frames?: string;
  color_space?: string;
  color_primaries?: string;
  color_transfer?: string;
  disposition: { attached_pic: number; default: number };
}

export interface VideoFile {
  path: string;
  /** The names of its demuxer, such as `matroska,webm`. */
  format: string;
  /** In seconds: the timestamp at which the file starts, and its length. */
  start: number;
  duration?: number;
  video: Track;
  sound: Track[];
}

/** `30000/1001` or `4:3` as a number, unless it is unknown. */
export function ratioOf(written = ''): number | undefined {
  const [above = 0, below = 0] = written.split(/[/:]/).map(Number);
  return above > 0 && below > 0 ? above / below : undefined;
}

async function pathOf(source: string | URL): Promise<string> {
  const isUrl = source instanceof URL || /^(https?|file):\/\//i.test(source);
  if (typeof source !== 'string' && !isUrl)
    throw failure('invalid-input', 'In Node, a video is read from a file.', 'Pass its path.');
  if (isUrl && !/^file:/i.test(String(source)))
    throw failure('invalid-input', 'In Node, a video is not read from a URL.', 'Download it, and pass its path.');
  const path = isUrl ? fileURLToPath(source) : (source as string);
  const file = await stat(path).catch(throwFileError(path));
  // Reading a pipe or a device might never end.
  if (!file.isFile()) throw failure('file-error', `${path} is not a regular file.`, 'Name a video file.');
  if (file.size === 0) throw failure('invalid-image', 'The file is empty.', 'Check that it was copied whole.');
  return resolve(path);
}

export async function probeVideo(source: string | URL): Promise<VideoFile> {
  const path = await pathOf(source);
  const args = ['-of', 'json', '-show_streams', '-show_format', ...PIXEL_LIMIT, ...inputArguments(path)];
  const { child, ended } = start('ffprobe', args, ['ignore', 'pipe', 'pipe']);
  const [report, { isOk, lines }] = await Promise.all([text(child.stdout as Readable), ended]);
  const remedy = 'Check that it was copied whole, and is a video such as MP4, MOV, WebM or MKV.';
  if (lines.some((line) => line.includes('not on whitelist')))
    throw failure('invalid-image', 'The file is a playlist, or in another format that is not read as video.', remedy);
  const unreadable = () =>
    failure('invalid-image', `The file cannot be read as a video: ${complaintOf(lines)}`, remedy);
  if (!isOk) throw unreadable();
  const { streams, format } = JSON.parse(report) as { streams: Track[]; format: Record<string, string> };
  // Cover art is a video track too.
  const videos = streams.filter((track) => track.codec_type === 'video' && !track.disposition.attached_pic);
  const video = videos.find((track) => track.disposition.default) ?? videos[0];
  if (!video) throw failure('invalid-image', 'The file has no video track.', remedy);
  if (!video.width && lines.length > 0) throw unreadable();
  const aspect = ratioOf(video.sample_aspect_ratio) ?? 1;
  checkImageSize(Math.round(video.width * Math.max(1, aspect)), Math.round(video.height / Math.min(1, aspect)));
  return {
    path,
    format: format.format_name as string,
    start: Math.max(0, Number(format.start_time) || 0),
    duration: Number(format.duration) || undefined,
    video,
    sound: streams.filter((track) => track.codec_type === 'audio' && track.codec_name),
  };
}
