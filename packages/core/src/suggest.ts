import { distance } from 'fastest-levenshtein';

const MAX_LISTED = 20;

/** `"a", "b"`, cut short when there are very many. */
export function quoted(names: readonly string[]): string {
  const listed = names.slice(0, MAX_LISTED).map((name) => `"${name}"`);
  return listed.join(', ') + (names.length > MAX_LISTED ? ', …' : '');
}

/** The known name that was most likely meant, if any is near. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const typed = name.toLowerCase();
  const most = Math.min(Math.max(2, Math.floor(name.length / 4)), name.length - 1);
  const letters = (word: string): string => [...word].sort().join('');
  const editsTo = (candidate: string): number => {
    const edits = distance(typed, candidate);
    // Two letters swapped are the likeliest typo, and a part of a name the least likely.
    if (edits === 2 && letters(typed) === letters(candidate)) return 0.5;
    // One edit makes another word of a very short one: "gpu" means "webgpu", not "cpu".
    if (edits > 1 && typed.length === 3 && candidate.endsWith(typed)) return 0.75;
    return edits > most && typed.length > 2 && candidate.includes(typed) ? most : edits;
  };
  const [best] = known
    .map((candidate) => ({ candidate, edits: editsTo(candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= most ? best.candidate : undefined;
}

/** A remedy for an unknown name: the nearest known one or, when none is near, all of them. */
export function suggest(name: string, known: readonly string[], plural = 'names'): string {
  if (known.length === 0) return `There are no ${plural} here.`;
  const meant = nearest(name, known);
  return meant === undefined ? `The ${plural} are ${quoted(known)}.` : `Did you mean "${meant}"?`;
}
