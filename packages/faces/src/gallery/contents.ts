import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { toUnit } from '@inferloom/search/embedding';
import { cosine } from './embedding';
import { type Calibration, checkSpace } from './thresholds';

export interface Photo {
  readonly embedding: Float32Array;
}

/** Immutable, so that a store and a matcher can detect changes by identity. */
export interface Person {
  readonly name: string;
  readonly thumbnail?: string;
  readonly photos: readonly Photo[];
}

/** A gallery in memory. One with no people and no calibration belongs to no space yet. */
export interface Contents {
  space?: string;
  dimensions?: number;
  calibration?: Calibration;
  people: Map<string, Person>;
}

const MAX_NAME = 256;
const MAX_THUMBNAIL = 200_000;

/** In NFC, trimmed and with plain spaces, so that a name from a macOS folder or a web page equals the one that is typed. */
export function readName(given: unknown): string {
  const name = typeof given === 'string' ? given.normalize('NFC').replaceAll('\u00a0', ' ').trim() : '';
  if (name !== '' && name.length <= MAX_NAME) return name;
  throw failure('invalid-input', `The name is ${describeValue(given)}.`, `Give text of 1 to ${MAX_NAME} characters.`);
}

/** Only a data URL: any other would make a page that shows an imported gallery send a request. */
export function readThumbnail(given: unknown): string | undefined {
  if (given == null) return undefined;
  const isDataUrl = typeof given === 'string' && /^data:image\/[\w.+-]+;base64,[\w+/=]*$/.test(given);
  if (isDataUrl && given.length <= MAX_THUMBNAIL) return given;
  const reason = `The thumbnail ${isDataUrl ? `has ${given.length} characters` : `is ${describeValue(given)}`}.`;
  const remedy = `Give a picture as a base64 data URL of up to ${MAX_THUMBNAIL} characters, as canvas.toDataURL() makes.`;
  throw failure('invalid-input', reason, remedy);
}

export function personNamed({ people }: Contents, name: string): Person {
  const person = people.get(name);
  if (person) return person;
  throw failure('unknown-person', `Nobody is enrolled as ${JSON.stringify(name)}.`, 'Use a name from people().');
}

/** The cosine to the person's nearest photo. */
export function similarityTo({ photos }: Person, embedding: Float32Array): number {
  const probe = toUnit(embedding);
  return photos.reduce((best, photo) => Math.max(best, cosine(probe, toUnit(photo.embedding))), -1);
}

/** Sets the space and dimensions. It throws if the contents have others. */
export function setSpace(contents: Contents, subject: string, space: string, dimensions?: number): void {
  checkSpace(space, contents.space, subject);
  if (dimensions && contents.dimensions && dimensions !== contents.dimensions) {
    const reason = `${subject} has embeddings of ${dimensions} numbers, not ${contents.dimensions}.`;
    throw failure('space-mismatch', reason, 'Use one embedder for a gallery.');
  }
  contents.space = space;
  contents.dimensions ??= dimensions;
}

/** Adds the photos that the person does not have yet, and says how many those were. */
export function addPerson({ people }: Contents, { name, photos, thumbnail }: Person): number {
  const known = people.get(name);
  const all = new Map<string, Photo>();
  for (const photo of [...(known?.photos ?? []), ...photos]) {
    const key = String.fromCharCode(...new Uint16Array(photo.embedding.buffer));
    if (!all.has(key)) all.set(key, photo);
  }
  const added = all.size - (known?.photos.length ?? 0);
  const newThumbnail = thumbnail ?? known?.thumbnail;
  if (added > 0 || newThumbnail !== known?.thumbnail) {
    people.set(name, { name, ...(newThumbnail && { thumbnail: newThumbnail }), photos: [...all.values()] });
  }
  return added;
}

export function removePerson(contents: Contents, name: string): boolean {
  const wasThere = contents.people.delete(name);
  if (contents.people.size === 0)
    Object.assign(contents, { space: contents.calibration?.space, dimensions: undefined });
  return wasThere;
}

/** The people in the first who are missing from the second, or different there. */
export function changedPeople(these: Contents, those: Contents): Person[] {
  return [...these.people.values()].filter((person) => those.people.get(person.name) !== person);
}

export function byName({ people }: Contents): Person[] {
  return [...people.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
