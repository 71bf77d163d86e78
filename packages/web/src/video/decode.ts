// Fetched on demand. It is the only script with Mediabunny in it, which is under the Mozilla Public License.
import { InferloomError, reasonOf } from '@inferloom/core/errors';
import { damagedVideo, type Frame, progressOf } from '@inferloom/runtime/stream/recorded';
import { CanvasSink, type Input, type InputVideoTrack, Logging, LogLevel, MATROSKA, WEBM } from 'mediabunny';
import { openInput, videoTrackOf } from './open';

/** In seconds. Containers round their lengths. */
const LEAST_SHORTFALL = 0.1;

/** Matroska states one length for all its tracks, and the sound may outlast the picture. */
async function endOfOthers(input: Input, track: InputVideoTrack): Promise<number> {
  if (![MATROSKA, WEBM].includes(await input.getFormat())) return 0;
  const others = (await input.getTracks()).filter((other) => other !== track);
  return others.length > 0 ? input.computeDuration(others) : 0;
}

export async function* decodeVideo(source: unknown): AsyncGenerator<Frame<HTMLCanvasElement | OffscreenCanvas>, void> {
  Logging.level = LogLevel.Silent;
  const input = openInput(source);
  let last: { frame: number; time: number } | undefined;
  try {
    const track = await videoTrackOf(input);
    const start = Math.max(0, await input.getFirstTimestamp());
    const statedEnd = await track.getDurationFromMetadata();
    let [end, slack] = [start, LEAST_SHORTFALL];
    for await (const { canvas, timestamp, duration } of new CanvasSink(track).canvases()) {
      // An edit list hides the frames that were trimmed off by putting them before 0.
      if (timestamp < 0) continue;
      const time = Math.round((timestamp - start) * 1e6) / 1e6;
      slack = Math.max(slack, 1.5 * (time - (last?.time ?? time)));
      end = timestamp + duration;
      last = { frame: (last?.frame ?? -1) + 1, time };
      yield { ...last, ...progressOf(time, statedEnd && statedEnd - start), image: canvas };
    }
    if (!last) throw damagedVideo(last, 'It has no frames.');
    // The demuxer takes the end of a file that was cut short for the end of the video.
    if (statedEnd && statedEnd - slack > end && statedEnd - slack > (await endOfOthers(input, track)))
      throw damagedVideo(last, `It should last ${(statedEnd - start).toFixed(3)} s.`);
  } catch (thrown) {
    throw thrown instanceof InferloomError ? thrown : damagedVideo(last, reasonOf(thrown), thrown);
  } finally {
    input.dispose();
  }
}
