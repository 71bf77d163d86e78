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

/** A server's default `maxItems`. */
const MAX_BATCH = 1024;

interface Batch {
  faces: SentFace[];
  matches: Promise<Matches>;
}

/** Identifies the faces of one picture. The calls of one tick share a request, as far as they fit in one. */
export function batched(request: (faces: SentFace[]) => Promise<Matches>): (picture: SentFace[]) => Promise<Matches> {
  /** By the kind of embedding, so that a face of the wrong kind fails only its own call. */
  const batches = new Map<string, Batch>();

  async function send(faces: SentFace[]): Promise<Matches> {
    await Promise.resolve();
    batches.clear();
    return request(faces);
  }

  function batchFor(picture: SentFace[]): Batch {
    const kind = [...new Set(picture.map(({ space, embedding }) => `${embedding.length} ${space}`))].join();
    const open = batches.get(kind);
    if (open && open.faces.length + picture.length <= MAX_BATCH) return open;
    const faces: SentFace[] = [];
    const batch = { faces, matches: send(faces) };
    batches.set(kind, batch);
    return batch;
  }

  return async (picture) => {
    if (picture.length === 0) return [];
    const batch = batchFor(picture);
    const first = batch.faces.length;
    for (const face of picture) batch.faces.push(picture.length > 1 ? { ...face, picture: first } : face);
    const matches = await batch.matches;
    return picture.map((_, place) => matches[first + place] ?? null);
  };
}
