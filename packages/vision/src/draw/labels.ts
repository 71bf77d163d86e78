// Finds a place for each box's label, where it hides no box and no other label.
import type { Box } from '../pixels/image';

export type LabelSide = 'above' | 'below' | 'right' | 'left';

export interface Label {
  /** What it names. */
  box: Box;
  width: number;
  height: number;
  /** The side to try first, by default `above`. In a video, give the last frame's, so that the label stays there. */
  side?: LabelSide;
}

export interface PlacedLabel extends Box {
  side: LabelSide;
  /** `false` when there was no room, and this is the place where it hides least. */
  isClear: boolean;
}

type Size = Pick<Box, 'width' | 'height'>;

/** The search takes the square of the count, so with more than this each label takes its first side. */
const MAX_SEARCHED = 500;

const shared = (a: number, aLength: number, b: number, bLength: number): number =>
  Math.max(0, Math.min(a + aLength, b + bLength) - Math.max(a, b));

const overlapOf = (a: Box, b: Box): number => shared(a.x, a.width, b.x, b.width) * shared(a.y, a.height, b.y, b.height);

/** The places around the box, in order of preference, each moved as need be to lie inside the picture. */
function placesFor({ box, width, height, side: first = 'above' }: Label, picture: Size, gap: number) {
  const [above, below, flushRight] = [box.y - gap - height, box.y + box.height + gap, box.x + box.width - width];
  const corners: [LabelSide, number, number][] = [
    ['above', box.x, above],
    ['above', flushRight, above],
    ['below', box.x, below],
    ['below', flushRight, below],
    ['right', box.x + box.width + gap, box.y],
    ['left', box.x - gap - width, box.y],
  ];
  return corners
    .sort(([a], [b]) => Number(b === first) - Number(a === first))
    .map(([side, x, y]) => ({
      side,
      x: Math.max(0, Math.min(x, picture.width - width)),
      y: Math.max(0, Math.min(y, picture.height - height)),
      width,
      height,
    }));
}

export function layOutLabels(labels: readonly Label[], picture: Size, gap: number): PlacedLabel[] {
  const taken = labels.map(({ box }) => box);
  return labels.map((label) => {
    const places = placesFor(label, picture, gap);
    let [best, least] = [places[0] as (typeof places)[number], Number.POSITIVE_INFINITY];
    for (const place of labels.length > MAX_SEARCHED ? [] : places) {
      // In whole pixels, so that rounding does not decide between equal places.
      const hidden = Math.round(taken.reduce((sum, other) => sum + overlapOf(place, other), 0));
      if (hidden < least) [best, least] = [place, hidden];
      if (hidden === 0) break;
    }
    taken.push(best);
    return { ...best, isClear: least === 0 };
  });
}
