// Mediabunny takes the end of a file that was cut short for the end of the video.
import { EncodedPacketSink, type Input, type InputVideoTrack, MATROSKA, MP4, QTFF, WEBM } from 'mediabunny';

/** The most frames that H.264 and HEVC may store out of order. */
const MAX_REORDERED = 16;
/** In seconds. Matroska need not say how long the last frame lasts. */
const LEAST_SHORTFALL = 0.1;

/** An MP4's index lists every frame, and looking up one that lies past the file's end finds nothing. */
async function lacksLastFrames(track: InputVideoTrack): Promise<boolean> {
  const packets = new EncodedPacketSink(track);
  const [first, tick] = [Math.max(0, await track.getFirstTimestamp()), 1 / (await track.getTimeResolution())];
  for (let count = 0, time = Number.POSITIVE_INFINITY; count <= MAX_REORDERED && time >= first; count++) {
    const packet = await packets.getPacket(time, { metadataOnly: true });
    if (!packet) return true;
    time = packet.timestamp - tick / 2;
  }
  return false;
}

/** Matroska states one length for all its tracks, and the sound may outlast the picture. */
async function endsEarly(input: Input, longestGap: number): Promise<boolean> {
  const stated = await input.getDurationFromMetadata();
  return stated !== null && stated - (await input.computeDuration()) > Math.max(LEAST_SHORTFALL, 1.5 * longestGap);
}

/** `longestGap` is the most seconds between two of the frames that were read. */
export async function isCutShort(input: Input, track: InputVideoTrack, longestGap: number): Promise<boolean> {
  const format = await input.getFormat();
  if (format === MP4 || format === QTFF) return lacksLastFrames(track);
  return (format === MATROSKA || format === WEBM) && endsEarly(input, longestGap);
}
