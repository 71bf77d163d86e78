// The least Matroska that carries raw frames to ffmpeg with their timestamps. Bare pixels would have a fixed rate.
import type { Image } from '@inferloom/core';

const IDS = {
  EBML: '1a45dfa3',
  DocType: '4282',
  Segment: '18538067',
  Info: '1549a966',
  TimestampScale: '2ad7b1',
  Tracks: '1654ae6b',
  TrackEntry: 'ae',
  TrackNumber: 'd7',
  TrackType: '83',
  DefaultDuration: '23e383',
  CodecID: '86',
  Video: 'e0',
  PixelWidth: 'b0',
  PixelHeight: 'ba',
  UncompressedFourCC: '2eb524',
  Cluster: '1f43b675',
  Timestamp: 'e7',
  SimpleBlock: 'a3',
};
type Name = keyof typeof IDS;

const UNKNOWN_SIZE = 'ff';
/** Track 1, at its cluster's time, and a key frame. */
const BLOCK_HEADER = Buffer.from('81000080', 'hex');

const hex = (value: number, bytes: number): string => value.toString(16).padStart(bytes * 2, '0');
const opening = (name: Name, size: number): Buffer => Buffer.from(`${IDS[name]}01${hex(size, 7)}`, 'hex');

function element(name: Name, content: number | string | Buffer[]): Buffer {
  const body = Array.isArray(content)
    ? Buffer.concat(content)
    : typeof content === 'number'
      ? Buffer.from(hex(Math.round(content), 8), 'hex')
      : Buffer.from(content);
  return Buffer.concat([opening(name, body.length), body]);
}

/** Timestamps are in microseconds. `rate` is only what the file claims, and gives the last frame its length. */
export function fileHeader({ width, height }: Image, rate: number): Buffer {
  const video = [element('PixelWidth', width), element('PixelHeight', height), element('UncompressedFourCC', 'RGBA')];
  const track = [
    element('TrackNumber', 1),
    element('TrackType', 1),
    element('DefaultDuration', 1e9 / rate),
    element('CodecID', 'V_UNCOMPRESSED'),
    element('Video', video),
  ];
  return Buffer.concat([
    element('EBML', [element('DocType', 'matroska')]),
    Buffer.from(IDS.Segment + UNKNOWN_SIZE, 'hex'),
    element('Info', [element('TimestampScale', 1000)]),
    element('Tracks', [element('TrackEntry', track)]),
  ]);
}

/** What goes before a frame's pixels. */
export function frameHeader({ data }: Image, timestamp: number): Buffer {
  const block = opening('SimpleBlock', BLOCK_HEADER.length + data.length);
  const inside = Buffer.concat([element('Timestamp', timestamp), block, BLOCK_HEADER]);
  return Buffer.concat([opening('Cluster', inside.length + data.length), inside]);
}
