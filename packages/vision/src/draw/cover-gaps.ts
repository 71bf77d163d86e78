import type { Box } from '../pixels/image';
import { type Boxed, findBoxes } from './find';
import { BRIDGE, type Covered, GapCover, isWithin } from './gaps';

/** 512 MB as RGBA. With larger or faster frames, it looks less far ahead. */
const MAX_WAITING_PIXELS = 128_000_000;

/**
 * Adds `boxes` to each result of `runVideo`: the boxes in its outputs, and those that the detector missed shortly before
 * or after it saw them. It reads a second ahead.
 *
 * @example
 * for await (const { image, boxes } of coverGaps(runVideo(pipeline, file))) hideBoxes(image, boxes);
 */
export async function* coverGaps<
  Result extends { time: number; outputs: unknown; image: { width: number; height: number } },
>(results: AsyncIterable<Result>): AsyncGenerator<Result & { boxes: Box[] }, void> {
  const cover = new GapCover();
  const waiting: (Covered & { result: Result })[] = [];
  const release = (count: number) => waiting.splice(0, count).map(({ result, boxes }) => ({ ...result, boxes }));
  try {
    for await (const result of results) {
      const now = cover.next(findBoxes(result.outputs), result.time, waiting);
      waiting.push({ ...now, result });
      const excess = waiting.length - Math.floor(MAX_WAITING_PIXELS / (result.image.width * result.image.height));
      const settled = waiting.findIndex((each) => isWithin(each, now, BRIDGE));
      yield* release(Math.max(settled, excess));
    }
  } catch (error) {
    // The frames before a failure are still given.
    yield* release(waiting.length);
    throw error;
  }
  yield* release(waiting.length);
}

/**
 * The same for a live stream, which cannot look ahead. Call the function that this gives with each frame's items, and
 * hide the boxes that it returns. `time` is in seconds, and by default now.
 */
export function holdBoxes(): (items: readonly Boxed[], time?: number) => Box[] {
  const cover = new GapCover();
  return (items, time = performance.now() / 1000) => cover.next(items, time).boxes;
}
