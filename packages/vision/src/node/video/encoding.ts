// ffmpeg's arguments for writing a video, by its extension.
import { extname } from 'node:path';
import { failure, type Image } from '@inferloom/core';
import { inputArguments } from './ffmpeg';
import type { Track, VideoFile } from './probe';

const MUXERS = new Map(
  Object.entries({
    '.mp4': 'mp4',
    '.m4v': 'mp4',
    '.mov': 'mov',
    '.mkv': 'matroska',
    '.webm': 'webm',
    '.avi': 'avi',
    '.ts': 'mpegts',
    '.mts': 'mpegts',
    '.m2ts': 'mpegts',
    '.gif': 'gif',
  }),
);

/** The sound that each container takes as it is. Any other is encoded again, with the container's usual codec. */
const COPIED: Record<string, RegExp> = {
  mp4: /^(aac|mp3|e?ac3|alac|opus)$/,
  mov: /^(aac|mp3|e?ac3|alac|pcm_[suf]\d+[lb]e)$/,
  matroska: /^(aac|mp[23]|e?ac3|alac|opus|vorbis|flac|dts|wmav2|pcm_[suf]\d+le)$/,
  webm: /^(opus|vorbis)$/,
  avi: /^(mp[23]|ac3|pcm_[su]\d+le)$/,
  mpegts: /^(aac|mp[23]|e?ac3|dts)$/,
};

const MATRICES: Record<string, string> = { bt709: 'bt709', bt2020nc: 'bt2020', smpte240m: 'smpte240m', fcc: 'fcc' };
const COLOUR_TAG = /^(bt709|bt470bg|smpte\d+m?|bt2020(nc|-1[02])?|arib-std-b67|iec61966-2-1|fcc)$/;

export const canWriteAs = (extension: string): boolean => MUXERS.has(extension.toLowerCase());

export function muxerFor(path: string): string {
  const muxer = MUXERS.get(extname(path).toLowerCase());
  if (muxer) return muxer;
  throw failure(
    'invalid-options',
    `${path} is not a video's name.`,
    `End it with one of ${[...MUXERS.keys()].join(', ')}.`,
  );
}

/** The way back from RGB is the way that the source was read, with the same tags, so that its colours stay. */
function colourFilters(video: Track | undefined, format: string): string[] {
  const tags = {
    colorspace: video?.color_space,
    color_primaries: video?.color_primaries,
    color_trc: video?.color_transfer,
  };
  const known = Object.entries(tags).filter(([, value]) => COLOUR_TAG.test(value ?? ''));
  return [
    `scale=out_color_matrix=${MATRICES[video?.color_space ?? ''] ?? 'bt601'}:out_range=tv`,
    `format=${format}`,
    ...known.map(([name, value]) => `setparams=${name}=${value}`),
  ];
}

function pictureArguments(muxer: string, { width, height }: Image, video: Track | undefined): string[] {
  // One palette for all the frames would hold them all in memory.
  if (muxer === 'gif') return ['-vf', 'split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1'];
  if (muxer === 'webm') {
    const quality = ['-crf', '24', '-b:v', '0', '-cpu-used', '5', '-row-mt', '1'];
    return ['-vf', colourFilters(video, 'yuv420p').join(), '-c:v', 'libvpx-vp9', ...quality];
  }
  // H.264's usual form needs even sides. Where only stretching made one odd, a pixel more keeps it playable everywhere.
  const keepsOddSide = (width | height) & 1 && (!video || (video.width | video.height) & 1);
  const filters = keepsOddSide
    ? colourFilters(video, 'yuv444p')
    : ['pad=ceil(iw/2)*2:ceil(ih/2)*2', ...colourFilters(video, 'yuv420p')];
  // Without B-frames, each container keeps the timestamps as they are.
  return ['-vf', filters.join(), '-c:v', 'libx264', '-crf', '18', '-preset', 'veryfast', '-bf', '0'];
}

/** Only the frames and the source's sound go in: no cover art, thumbnail, subtitles, chapters, place or other tags. */
export function encoderArguments(muxer: string, first: Image, source: VideoFile | undefined): string[] {
  const sound = (COPIED[muxer] && source?.sound) || [];
  return [
    ...['-copyts', '-f', 'matroska', '-i', 'pipe:0'],
    ...(source && sound.length > 0 ? ['-itsoffset', (-source.start).toFixed(6), ...inputArguments(source.path)] : []),
    ...['-map', '0:v', ...pictureArguments(muxer, first, source?.video)],
    ...['-fps_mode', 'passthrough', '-enc_time_base:v', source?.video.time_base ?? '1/90000'],
    ...sound.flatMap(({ index, codec_name = '' }, place) => [
      ...['-map', `1:${index}`],
      ...(COPIED[muxer]?.test(codec_name) ? [`-c:a:${place}`, 'copy'] : []),
    ]),
    ...['-map_metadata', '-1', '-map_chapters', '-1'],
    ...(muxer === 'mp4' || muxer === 'mov' ? ['-movflags', '+faststart'] : []),
    ...['-f', muxer],
  ];
}
