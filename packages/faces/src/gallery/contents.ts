import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import type { Calibration } from './thresholds';

export interface Photo {
  readonly embedding: Float32Array;
}

/** Immutable, so that a change shows as another object. */
export interface Person {
  readonly name: string;
  readonly thumbnail?: string;
  readonly photos: readonly Photo[];
}

/** A gallery with no people and no calibration belongs to no space yet. */
export interface Header {
  readonly space?: string;
  readonly dimensions?: number;
  readonly calibration?: Calibration;
}

export interface Contents {
  header: Header;
  people: ReadonlyMap<string, Person>;
}

const MAX_THUMBNAIL = 200_000;

/** Only a data URL: any other would make a page that shows an imported gallery send a request. */
export function readThumbnail(given: unknown): string | undefined {
  if (given == null) return undefined;
  const isDataUrl = typeof given === 'string' && /^data:image\/[\w.+-]+;base64,[\w+/=]*$/.test(given);
  if (isDataUrl && given.length <= MAX_THUMBNAIL) return given;
  const reason = `The thumbnail ${isDataUrl ? `has ${given.length} characters` : `is ${describeValue(given)}`}.`;
  const remedy = `Give a picture as a base64 data URL of up to ${MAX_THUMBNAIL} characters, as canvas.toDataURL() makes.`;
  throw failure('invalid-input', reason, remedy);
}

/** A 64-bit hash of the embedding's bits, so a photo has the same id in every store. */
export function idOf({ embedding }: Photo): string {
  let [low, high] = [1, 2];
  for (const bits of new Int32Array(embedding.buffer, embedding.byteOffset, embedding.length)) {
    // JSON turns −0 into 0.
    const word = bits << 1 && bits;
    low = Math.imul(low ^ word ^ (low >>> 15), 0x9e3779b1);
    high = Math.imul(high ^ low ^ (high >>> 13), 0x85ebca6b);
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** The known person with the other's new photos and thumbnail: the same object, if there are none. */
export function withPhotos(known: Person | undefined, { name, photos, thumbnail }: Person): Person {
  const held = known?.photos ?? [];
  const ids = new Set(held.map(idOf));
  const added = photos.filter((photo) => ids.size < ids.add(idOf(photo)).size);
  const newThumbnail = thumbnail ?? known?.thumbnail;
  if (known && added.length === 0 && newThumbnail === known.thumbnail) return known;
  return { name, ...(newThumbnail && { thumbnail: newThumbnail }), photos: [...held, ...added] };
}

export function byName(people: Iterable<Person>): Person[] {
  return [...people].sort((a, b) => (a.name < b.name ? -1 : 1));
}
