import { distance } from 'fastest-levenshtein';

const MOST_LISTED = 20;

/** `"a", "b"`, cut short when there are very many. */
export function quoted(names: readonly string[]): string {
  const listed = names.slice(0, MOST_LISTED).map((name) => `"${name}"`);
  return listed.join(', ') + (names.length > MOST_LISTED ? ', …' : '');
}

/** A remedy for an unknown name: the nearest known one or, when none is near, all of them. */
export function suggest(name: string, known: readonly string[], plural = 'names'): string {
  const typed = name.toLowerCase();
  const [nearest] = known
    .map((candidate) => ({ candidate, edits: distance(typed, candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  if (!nearest) return `There are no ${plural} here.`;
  const isNear = nearest.edits <= Math.min(Math.max(2, Math.floor(name.length / 4)), name.length - 1);
  return isNear ? `Did you mean "${nearest.candidate}"?` : `The ${plural} are ${quoted(known)}.`;
}
