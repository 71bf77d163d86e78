// To a gallery, "ada" and "Ada" are two people. To a visitor, names that read the same are one.
import type { EnrolledPerson, Gallery } from 'inferloom/gallery';
import { VisitorError } from './advice';

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cc}\u2800]/gu;
const collator = new Intl.Collator(undefined, { numeric: true });

const withPlainSpaces = (name: string): string => name.replace(/\s+/g, ' ').trim();

/** Upper case first, so that "ß" and a final "ς" fold too. */
const keyOf = (name: string): string =>
  withPlainSpaces(name.replace(INVISIBLE, '')).toUpperCase().toLowerCase().normalize('NFC');

export function readName(typed: string): string {
  if (keyOf(typed) === '') throw new VisitorError('Type a name.');
  return withPlainSpaces(typed);
}

/** The person who goes by this name, however it is written. */
export function findPerson(gallery: Gallery, name: string): EnrolledPerson | undefined {
  const key = keyOf(name);
  return gallery.people().find((person) => keyOf(person.name) === key);
}

export const sortedPeople = (gallery: Gallery): EnrolledPerson[] =>
  gallery.people().sort((a, b) => collator.compare(a.name, b.name));

/** Merges people whose names read the same, and gives the names that stayed: those in `kept`, or with most views. */
export async function mergeNamesakes(gallery: Gallery, kept = new Set<string>()): Promise<string[]> {
  const inOrder = gallery
    .people()
    .sort((a, b) => Number(kept.has(b.name)) - Number(kept.has(a.name)) || b.photos - a.photos);
  const spellings = new Map<string, string>();
  const merges = inOrder.flatMap(({ name }) => {
    const into = spellings.get(keyOf(name));
    if (into === undefined) spellings.set(keyOf(name), name);
    return into === undefined ? [] : { name, into };
  });
  await Promise.all(merges.map(({ name, into }) => gallery.merge(name, into)));
  return [...new Set(merges.map(({ into }) => into))];
}
