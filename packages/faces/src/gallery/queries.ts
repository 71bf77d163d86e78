// What can be asked of a gallery, whichever store holds it.
import { checkOptions } from '@inferloom/core/check-options';
import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { idOf } from './contents';
import { type EmbeddedFace, readFace } from './embedding';
import { thresholdToName } from './flags';
import { type GalleryData, headerOf, personToData } from './format';
import type { Match } from './match';
import { readName } from './names';
import type { Operation } from './operation';
import { type People, similarityTo } from './people';
import type { PageOptions, SearchOptions } from './remote';

const MAX_SEARCH = 1000;

function readLimit(limit: unknown, most: number): number {
  if (limit === most || (Number.isInteger(limit) && Number(limit) >= 1 && Number(limit) < most)) return Number(limit);
  const remedy = `Give a whole number ${Number.isFinite(most) ? `from 1 to ${most}` : 'of 1 or more'}.`;
  throw failure('invalid-options', `The limit is ${describeValue(limit)}.`, remedy);
}

/** Every name comes after the empty one. */
export function readPage(options: PageOptions = {}): Required<PageOptions> {
  checkOptions(options, ['after', 'limit']);
  const { after = '', limit = Infinity } = options;
  if (typeof after !== 'string')
    throw failure('invalid-options', `"after" is ${describeValue(after)}.`, 'Give the last name of a page.');
  return { after, limit: readLimit(limit, Infinity) };
}

const embeddingOf = (face: EmbeddedFace, { header }: People): Float32Array =>
  readFace(face, header.space, header.dimensions).embedding;

/** The nearest person, if the face is near enough to be named among all of the gallery's photos. */
export function matchIn(people: People, face: EmbeddedFace): Match | null {
  const [match] = people.nearest(embeddingOf(face, people), 1);
  return match && match.similarity >= thresholdToName(face, people.size, people.thresholds) ? match : null;
}

function probesOf(face: EmbeddedFace, count: number): Operation<unknown>['probes'] {
  const { space, embedding } = readFace(face);
  return { space, embeddings: [embedding], count };
}

export function identify(face: EmbeddedFace): Operation<Match | null> {
  return { names: [], probes: probesOf(face, 1), run: (people) => matchIn(people, face) };
}

export function readSearchLimit(options: SearchOptions = {}): number {
  checkOptions(options, ['limit']);
  return readLimit(options.limit ?? 10, MAX_SEARCH);
}

export function search(face: EmbeddedFace, options?: SearchOptions): Operation<Match[]> {
  const count = readSearchLimit(options);
  const run = (people: People): Match[] => people.nearest(embeddingOf(face, people), count);
  return { names: [], probes: probesOf(face, count), run };
}

export function verify(given: string, face: EmbeddedFace): Operation<Match | null> {
  const name = readName(given);
  return {
    names: [name],
    run(people) {
      const person = people.named(name);
      const similarity = similarityTo(person, embeddingOf(face, people));
      const threshold = thresholdToName(face, person.photos.length, people.thresholds);
      return similarity >= threshold ? { name: person.name, similarity } : null;
    },
  };
}

export function photos(given: string): Operation<string[]> {
  const name = readName(given);
  return { names: [name], run: (people) => people.named(name).photos.map(idOf) };
}

export function exportOf(given: readonly string[]): Operation<GalleryData> {
  const names = given.map(readName);
  return {
    names,
    run: (people) => ({ ...headerOf(people.header), people: names.map((name) => personToData(people.named(name))) }),
  };
}
