// What can be changed in a gallery, whichever store holds it.
import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { type Header, idOf, type Person, readThumbnail, withPhotos } from './contents';
import { type EmbeddedFace, readFace } from './embedding';
import { readEnrolment, refuseTaken } from './enrolment';
import type { Reading } from './format';
import { readName } from './names';
import type { Operation } from './operation';
import { readCalibration } from './options';
import type { People } from './people';
import type { EnrolOptions, ImportReport, PhotoOrId } from './remote';
import type { Calibration } from './thresholds';

/** The id that this face has once it is enrolled, as `photos` lists it. */
export const photoId = (face: EmbeddedFace): string => idOf(readFace(face));

export const readPhotoId = (given: PhotoOrId): string => (typeof given === 'string' ? given : photoId(given));

export function readPhotoIds(given: readonly PhotoOrId[]): string[] {
  if (Array.isArray(given) && given.length > 0) return Array.from(given, readPhotoId);
  throw failure('invalid-input', `The photos are ${describeValue(given)}.`, 'Give a list of one or more ids or faces.');
}

function setHeader(people: People, header: Header): void {
  people.header = { ...people.header, ...header };
}

/** Says how many photos were new. */
function add(people: People, person: Person): number {
  const before = people.size;
  people.set(person.name, withPhotos(people.people.get(person.name), person));
  return people.size - before;
}

/** A person left with no photo is removed. A gallery left with nobody may take another embedder. */
function keepPhotos(people: People, { name }: Person, photos: Person['photos']): void {
  // The thumbnail goes too, since it may show a photo that was taken away.
  people.set(name, photos.length > 0 ? { name, photos } : undefined);
  if (people.size === 0) setHeader(people, { space: people.header.calibration?.space, dimensions: undefined });
}

export function enrol(given: string, faces: unknown, options?: EnrolOptions): Operation<void> {
  const { space, dimensions, photos } = readEnrolment(faces);
  const [name, thumbnail, force] = [readName(given), readThumbnail(options?.thumbnail), options?.force === true];
  return {
    names: [name],
    probes: force ? undefined : { space, embeddings: photos.map(({ embedding }) => embedding), count: 1 },
    run(people) {
      const person = { name: people.nameOf(name), thumbnail, photos };
      people.checkSpace('The face', space, dimensions);
      if (!force) refuseTaken(person, space, people);
      setHeader(people, { space, dimensions });
      add(people, person);
    },
  };
}

export function rename(from: string, to: string): Operation<void> {
  const names = [readName(from), readName(to)] as const;
  return {
    names: [...names],
    run(people) {
      const [person, name] = [people.named(names[0]), people.nameOf(names[1])];
      if (name === person.name) return;
      if (people.people.has(name)) {
        const remedy = 'Choose another name, or merge the two.';
        throw failure('name-taken', `Someone is already enrolled as ${JSON.stringify(name)}.`, remedy);
      }
      people.set(name, { ...person, name });
      people.set(person.name, undefined);
    },
  };
}

export function merge(from: string, into: string): Operation<void> {
  const names = [readName(from), readName(into)] as const;
  return {
    names: [...names],
    run(people) {
      const [person, other] = [people.named(names[0]), people.named(names[1])];
      if (person === other) return;
      add(people, { ...person, name: other.name, thumbnail: other.thumbnail ?? person.thumbnail });
      people.set(person.name, undefined);
    },
  };
}

export function split(from: string, photos: readonly PhotoOrId[], to: string): Operation<void> {
  const [names, ids] = [[readName(from), readName(to)] as const, new Set(readPhotoIds(photos))];
  return {
    names: [...names],
    run(people) {
      const [person, name] = [people.named(names[0]), people.nameOf(names[1])];
      const moved = person.photos.filter((photo) => ids.has(idOf(photo)));
      if (moved.length < ids.size) {
        const reason = `${JSON.stringify(person.name)} lacks ${ids.size - moved.length} of those photos.`;
        throw failure('invalid-input', reason, 'Use ids from photos(name).');
      }
      if (name === person.name) return;
      add(people, { name, photos: moved });
      keepPhotos(people, person, photosWithout(person, ids));
    },
  };
}

const photosWithout = ({ photos }: Person, ids: Set<string>): Person['photos'] =>
  photos.filter((photo) => !ids.has(idOf(photo)));

export function removePhoto(given: string, photo: PhotoOrId): Operation<boolean> {
  const [name, id] = [readName(given), readPhotoId(photo)];
  return {
    names: [name],
    run(people) {
      const person = people.named(name);
      const kept = photosWithout(person, new Set([id]));
      if (kept.length === person.photos.length) return false;
      keepPhotos(people, person, kept);
      return true;
    },
  };
}

export function remove(given: string): Operation<boolean> {
  const name = readName(given);
  return {
    names: [name],
    run(people) {
      const person = people.people.get(people.nameOf(name));
      if (person) keepPhotos(people, person, []);
      return person !== undefined;
    },
  };
}

export function setCalibration(given: Calibration): Operation<void> {
  const calibration = readCalibration(given);
  return {
    names: [],
    run(people) {
      people.checkSpace('The calibration', calibration.space);
      setHeader(people, { space: calibration.space, calibration });
    },
  };
}

export function importAll({ contents, refused }: Reading): Operation<ImportReport> {
  const { space, dimensions, calibration } = contents.header;
  return {
    names: [...contents.people.keys()],
    run(people) {
      if (space) people.checkSpace('The import', space, dimensions);
      const held = people.header;
      people.header = {
        space: space ?? held.space,
        dimensions: held.dimensions ?? dimensions,
        calibration: held.calibration ?? calibration,
      };
      let added = 0;
      for (const person of contents.people.values()) added += add(people, person);
      return { added, refused };
    },
  };
}
