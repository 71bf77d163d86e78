import { type EmbeddedFace, readFace } from '../gallery/embedding';
import { flagsOf } from '../gallery/flags';
import type { Match } from '../gallery/match';

type Matches = (Match | null)[];

/** Only faces with the same `picture` compete for a name. */
type SentFace = EmbeddedFace & { picture?: number };

/** Checks a face, and keeps only what the server needs of it. */
export function toSend(face: unknown): SentFace {
  const { space, embedding } = readFace(face);
  const flags = flagsOf(face as EmbeddedFace);
  return { space, embedding: [...embedding], ...(flags.length > 0 && { quality: { flags } }) };
}

/** Identifies the faces of one picture. The calls of one tick share a request. */
export function batched(request: (faces: SentFace[]) => Promise<Matches>): (picture: SentFace[]) => Promise<Matches> {
  let batch: { faces: SentFace[]; matches: Promise<Matches> } | undefined;

  async function send(faces: SentFace[]): Promise<Matches> {
    await Promise.resolve();
    batch = undefined;
    return request(faces);
  }

  return async (picture) => {
    if (picture.length === 0) return [];
    const faces = batch?.faces ?? [];
    batch ??= { faces, matches: send(faces) };
    const first = faces.length;
    for (const face of picture) faces.push(picture.length > 1 ? { ...face, picture: first } : face);
    const matches = await batch.matches;
    return picture.map((_, place) => matches[first + place] ?? null);
  };
}
