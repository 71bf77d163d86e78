export interface Match {
  name: string;
  /** The cosine to the person's nearest photo. It is not a probability: dlib's ResNet gives strangers about 0.84. */
  similarity: number;
}

/** For each name, the place of its nearest match. The first wins a tie. */
export function nearestByName(matches: readonly (Match | null)[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [place, match] of matches.entries()) {
    if (!match) continue;
    const rival = matches[places.get(match.name) ?? -1];
    if (!rival || match.similarity > rival.similarity) places.set(match.name, place);
  }
  return places;
}

/** Nobody is in one image twice, so each name stays with its nearest face. The others are unknown. */
export function namedOnce(matches: readonly (Match | null)[]): (Match | null)[] {
  const places = nearestByName(matches);
  return matches.map((match, place) => (match && places.get(match.name) === place ? match : null));
}
