// The one format: what `export` gives, a file holds, and IndexedDB keeps as a record a person.

import { failure, InferloomError } from '@inferloom/core/errors';
import { whyNotJson } from '@inferloom/core/text-file';
import { describeValue, isRecord } from '@inferloom/core/values/kinds';
import { readEmbedding } from '@inferloom/search/embedding';
import { type Contents, type Header, type Person, type Photo, readThumbnail, withPhotos } from './contents';
import { dimensionsOf } from './embedding';
import { fromFaceApi } from './face-api';
import type { JsonStream } from './json-stream';
import { readName } from './names';
import { readCalibration } from './options';
import { type Calibration, checkSpace } from './thresholds';

const FORMAT = 'inferloom-gallery';
const VERSION = 1;
/** A refusal takes far more memory than the entry that it is about. */
const MAX_REFUSED = 100_000;

export interface GalleryData {
  format: typeof FORMAT;
  version: typeof VERSION;
  space?: string;
  dimensions?: number;
  calibration?: Calibration;
  people: { name: string; thumbnail?: string; photos: { embedding: number[] }[] }[];
}

/** An entry that was left out. */
export interface ImportRefusal {
  /** Counts from 0, as `photo` does. */
  person: number;
  name?: string;
  /** Set when just this photo was left out. */
  photo?: number;
  reason: string;
  remedy: string;
}

export interface Reading {
  contents: Contents;
  refused: ImportRefusal[];
}

export function headerOf({ space, dimensions, calibration }: Header): Omit<GalleryData, 'people'> {
  return {
    format: FORMAT,
    version: VERSION,
    ...(space && { space }),
    ...(dimensions && { dimensions }),
    ...(calibration && { calibration: { ...calibration } }),
  };
}

export function personToData({ photos, ...person }: Person): GalleryData['people'][number] {
  // Nine digits tell every float32 apart, in two thirds of the text that a double takes.
  const shorten = (value: number): number => Number(value.toPrecision(9));
  return { ...person, photos: photos.map((photo) => ({ embedding: Array.from(photo.embedding, shorten) })) };
}

/** The JSON text has a line a person. */
export const personToJson = (person: Person): string => JSON.stringify(personToData(person));

const CHUNK_LENGTH = 65_536;

/** The JSON text in pieces. `print` may be a `personToJson` that remembers. */
export async function* jsonChunks(
  header: Header,
  people: Iterable<Person> | AsyncIterable<Person>,
  print = personToJson,
): AsyncGenerator<string> {
  let [chunk, separator] = [`${JSON.stringify(headerOf(header)).slice(0, -1)},"people":[\n`, ''];
  for await (const person of people) {
    chunk += separator + print(person);
    separator = ',\n';
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  yield `${chunk}\n]}\n`;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (thrown) {
    const remedy = 'Use a whole gallery file or export, saved as UTF-8.';
    throw failure('invalid-gallery', `The gallery is not JSON: ${whyNotJson(text, thrown)}`, remedy);
  }
}

export const isStream = (given: unknown): given is JsonStream =>
  Symbol.asyncIterator in Object(given) || given instanceof ReadableStream;

/** Reads our format or face-api.js's, as data, JSON text or a stream of it, and keeps every good entry. */
export function readImport(given: unknown): Reading | Promise<Reading> {
  if (!isStream(given)) return readEither(typeof given === 'string' ? parseJson(given) : given);
  return import('./json-stream').then(({ parseJsonStream }) => parseJsonStream(given)).then(readEither);
}

function readEither(data: unknown): Reading {
  const foreign = fromFaceApi(data);
  return readData(foreign ? { format: FORMAT, version: VERSION, ...foreign } : data);
}

/** Reads what a store holds. One bad entry refuses it all, since the next write would lose that entry. */
export function readStored(data: unknown): Contents {
  const { contents, refused } = readData(data);
  const [first] = refused;
  if (!first) return contents;
  const reason = `The gallery is damaged at ${describeRefusal(first)}`;
  throw failure('invalid-gallery', reason, 'Mend that entry, or import the good ones into a new gallery.');
}

function describeRefusal({ person, name, photo, reason }: ImportRefusal): string {
  const place = `people[${person}]${photo === undefined ? '' : `.photos[${photo}]`}`;
  return `${place}${name === undefined ? '' : ` (${JSON.stringify(name)})`}: ${reason}`;
}

function readData(data: unknown): Reading {
  if (!isRecord(data) || data.format !== FORMAT) {
    const reason = `The data is ${describeValue(data)}, without "format": "${FORMAT}".`;
    throw failure('invalid-gallery', reason, "Use a gallery's export. face-api.js's descriptors can be imported too.");
  }
  if (data.version !== VERSION) {
    const reason = `The gallery's version is ${describeValue(data.version)}, and this inferloom reads version ${VERSION}.`;
    throw failure('invalid-gallery', reason, Number(data.version) > VERSION ? 'Update inferloom.' : 'Export it again.');
  }
  const { people } = data;
  const space = typeof data.space === 'string' ? data.space : '';
  const dimensions = dimensionsOf(space) ?? data.dimensions;
  if (!Array.isArray(people) || (people.length > 0 && !(space && Number.isInteger(dimensions)))) {
    const reason = 'The gallery lacks its list of "people", or the "space" and "dimensions" of their embeddings.';
    throw failure('invalid-gallery', reason, 'Export it again.');
  }
  const calibration = data.calibration == null ? undefined : readCalibration(data.calibration);
  if (calibration) checkSpace(calibration.space, space || undefined, 'The calibration');
  const refused: ImportRefusal[] = [];
  // A name may come once for each photo. Adding each by itself would go over all the earlier ones again.
  const gathered = new Map<string, { thumbnail?: string; photos: Photo[] }>();
  for (const [index, entry] of people.entries()) {
    const person = readPerson(entry, index, space, dimensions as number, refused);
    if (!person) continue;
    const { thumbnail, photos = [] } = gathered.get(person.name) ?? {};
    for (const photo of person.photos) photos.push(photo);
    gathered.set(person.name, { thumbnail: person.thumbnail ?? thumbnail, photos });
  }
  const found = new Map([...gathered].map(([name, person]) => [name, withPhotos(undefined, { name, ...person })]));
  const header = found.size > 0 ? { space, dimensions: dimensions as number } : { space: calibration?.space };
  return { contents: { header: { ...header, calibration }, people: found }, refused };
}

function readPerson(
  entry: unknown,
  index: number,
  space: string,
  dimensions: number,
  refused: ImportRefusal[],
): Person | undefined {
  const fields = isRecord(entry) ? entry : {};
  const attempt = <T>(read: () => T, place: Pick<ImportRefusal, 'name' | 'photo'> = {}): T | undefined => {
    try {
      return read();
    } catch (thrown) {
      if (!(thrown instanceof InferloomError)) throw thrown;
      refused.push({ person: index, ...place, reason: thrown.reason, remedy: thrown.remedy });
      if (refused.length <= MAX_REFUSED) return undefined;
      const first = refused[0] as ImportRefusal;
      const reason = `The gallery has over ${MAX_REFUSED} bad entries, from ${describeRefusal(first)}`;
      throw failure('invalid-gallery', reason, first.remedy);
    }
  };
  const readPhoto = (photo: unknown): Photo => {
    const given = isRecord(photo) ? photo : {};
    if (typeof given.space === 'string') checkSpace(given.space, space, 'The photo');
    return { embedding: readEmbedding(given.embedding, dimensions) };
  };
  const listPhotos = (): unknown[] => {
    if (Array.isArray(fields.photos) && fields.photos.length > 0) return fields.photos;
    throw failure('invalid-input', 'The person has no photos.', 'Give a list of one or more.');
  };

  const name = attempt(() => readName(fields.name));
  if (name === undefined) return undefined;
  const photos = (attempt(listPhotos, { name }) ?? []).flatMap(
    (given, photo) => attempt(() => readPhoto(given), { name, photo }) ?? [],
  );
  const thumbnail = attempt(() => readThumbnail(fields.thumbnail), { name });
  return photos.length > 0 ? { name, thumbnail, photos } : undefined;
}
