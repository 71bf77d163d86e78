// To a gallery, "ada" and "Ada" are two people. To a visitor, names that read the same are one.
import type { EnrolledPerson, Gallery } from 'inferloom/gallery';
import { VisitorError } from './advice';

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu;
const MAX_LISTED = 5;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Not `\s`, which would turn a byte order mark into a space. The blank of Braille looks like one. */
const withPlainSpaces = (name: string): string => name.replace(/[\p{White_Space}\u2800]+/gu, ' ').trim();

const visiblePartOf = (name: string): string => withPlainSpaces(withPlainSpaces(name).replace(INVISIBLE, ''));

/** Through upper case, so that "ß" and a final "ς" fold too. The Turkish "İ" leaves a dot over an "i". */
const keyOf = (name: string): string =>
  visiblePartOf(name).toLowerCase().toUpperCase().toLowerCase().replaceAll('i\u0307', 'i').normalize('NFC');

export const initialOf = (name: string): string => [...visiblePartOf(name)][0] ?? '';

export function readName(typed: string): string {
  if (keyOf(typed) === '') throw new VisitorError('Type a name.');
  // The gallery drops the other invisible characters. A direction mark would reverse the message that quotes the name.
  return withPlainSpaces(typed.replace(/[\p{Bidi_Control}\p{Cc}]/gu, (mark) => (/\s/.test(mark) ? ' ' : '')));
}

/** The person who goes by this name, however it is written. */
export function findPerson(gallery: Gallery, name: string): EnrolledPerson | undefined {
  const key = keyOf(name);
  return gallery.people().find((person) => keyOf(person.name) === key);
}

export const sortedPeople = (gallery: Gallery): EnrolledPerson[] =>
  gallery.people().sort((a, b) => collator.compare(visiblePartOf(a.name), visiblePartOf(b.name)));

export function hasNamesakes(gallery: Gallery): boolean {
  const keys = gallery.people().map(({ name }) => keyOf(name));
  return new Set(keys).size < keys.length;
}

/**
 * Merges people whose names read the same, and gives what to tell the visitor. The name that stays is the one in `kept`,
 * or else one with nothing invisible, and then the one with most views.
 */
export async function mergeNamesakes(gallery: Gallery, kept = new Set<string>()): Promise<string> {
  const rankOf = ({ name }: EnrolledPerson): number => (kept.has(name) ? 2 : Number(name === visiblePartOf(name)));
  const inOrder = gallery.people().sort((a, b) => rankOf(b) - rankOf(a) || b.photos - a.photos);
  const spellings = new Map<string, string>();
  const merges = inOrder.flatMap(({ name }) => {
    const into = spellings.get(keyOf(name));
    if (into === undefined) spellings.set(keyOf(name), name);
    return into === undefined ? [] : { name, into };
  });
  await Promise.all(merges.map(({ name, into }) => gallery.merge(name, into)));
  const names = [...new Set(merges.map(({ into }) => into))];
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '';
  return names[0]
    ? `Names that read the same are now one person: ${names.slice(0, MAX_LISTED).join(', ')}${more}.`
    : '';
}
