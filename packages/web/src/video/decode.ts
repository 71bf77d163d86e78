// Fetched on demand. It is the only script with Mediabunny in it, which is under the Mozilla Public License.
import { InferloomError, reasonOf } from '@inferloom/core/errors';
import { damagedVideo, type Frame, progressOf } from '@inferloom/runtime/stream/recorded';
import { CanvasSink, Logging, LogLevel } from 'mediabunny';
import { isCutShort } from './cut-short';
import { openInput, videoTrackOf } from './open';

export async function* decodeVideo(source: unknown): AsyncGenerator<Frame<HTMLCanvasElement | OffscreenCanvas>, void> {
  Logging.level = LogLevel.Silent;
  const input = openInput(source);
  let last: { frame: number; time: number } | undefined;
  try {
    const track = await videoTrackOf(input);
    const start = Math.max(0, await input.getFirstTimestamp());
    const statedEnd = await track.getDurationFromMetadata();
    let longestGap = 0;
    for await (const { canvas, timestamp } of new CanvasSink(track).canvases()) {
      // An edit list hides the frames that were trimmed off by putting them before 0.
      if (timestamp < 0) continue;
      const time = Math.round((timestamp - start) * 1e6) / 1e6;
      longestGap = Math.max(longestGap, time - (last?.time ?? time));
      last = { frame: (last?.frame ?? -1) + 1, time };
      yield { ...last, ...progressOf(time, statedEnd && statedEnd - start), image: canvas };
    }
    if (!last) throw damagedVideo(last, 'It has no frames.');
    if (await isCutShort(input, track, longestGap)) throw damagedVideo(last, 'The file ends too soon.');
  } catch (thrown) {
    throw thrown instanceof InferloomError ? thrown : damagedVideo(last, reasonOf(thrown), thrown);
  } finally {
    input.dispose();
  }
}
