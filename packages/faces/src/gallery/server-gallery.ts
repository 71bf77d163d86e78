import { checkOptions } from '@inferloom/core/check-options';
import { failure, locate } from '@inferloom/core/errors';
import type { RemoteServer } from '@inferloom/runtime/api';
import { type Address, serverUrl, TIMEOUT_MS, tokenOf } from '@inferloom/runtime/offload/address';
import { post } from '@inferloom/runtime/offload/request';
import { type EmbeddedFace, mapFaces, readFace } from './embedding';
import { flagsOf } from './flags';
import type { Match } from './match';

export type ServerGalleryOptions = Omit<RemoteServer, 'fallback'>;

export interface ServerGallery {
  /** Whose face this is, or `null` for a stranger. Calls that are made together share one request. */
  identify(face: EmbeddedFace): Promise<Match | null>;
  /** A match for each face of one image. Of those that are nearest to one person, only the nearest is named. */
  identifyAll(faces: readonly EmbeddedFace[]): Promise<(Match | null)[]>;
}

/** Only faces with the same `picture` compete for a name. */
type SentFace = EmbeddedFace & { picture?: number };

function toSend(face: EmbeddedFace): SentFace {
  const { space, embedding } = readFace(face);
  const flags = flagsOf(face);
  return { space, embedding: [...embedding], ...(flags.length > 0 && { quality: { flags } }) };
}

function readAddress(options: ServerGalleryOptions): Address {
  const { url, token, timeoutMs = TIMEOUT_MS } = options ?? {};
  const refuse = (reason: string, remedy: string): Error => failure('invalid-options', reason, remedy);
  if (!url) throw refuse('The gallery has no server.', "Give one: serverGallery({ url: 'http://localhost:8080' }).");
  // With `fallback`, so that the object given to `createPipeline` as `server` serves here too.
  checkOptions(options, ['url', 'token', 'timeoutMs', 'fallback']);
  if (!['undefined', 'string', 'function'].includes(typeof token))
    throw refuse('"token" is neither text nor a function.', 'Give the token alone.');
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs >= 2 ** 31)
    throw refuse(`"timeoutMs" is ${timeoutMs}.`, 'Give a whole number of milliseconds, 1 or more.');
  const askToken = async (): Promise<string> => {
    try {
      return String((typeof token === 'function' ? await token() : token) ?? '');
    } catch (thrown) {
      throw locate(thrown, { key: 'option "token"' }, 'unauthorised', 'Correct it.');
    }
  };
  const base = (globalThis as { location?: { href: string } }).location?.href;
  return { url: serverUrl(String(url), base), token: tokenOf(true, askToken), timeoutMs };
}

/**
 * The gallery of `inferloom serve --gallery`. It is sent embeddings and answers with names, so the caller never holds
 * anyone else's vector.
 *
 * @example
 * const gallery = serverGallery({ url: 'https://ml.example.com', token });
 * for await (const { faces } of nameFaces(pipeline.stream(video), gallery)) draw(faces);
 */
export function serverGallery(options: ServerGalleryOptions): ServerGallery {
  const address = readAddress(options);
  let batch: { faces: SentFace[]; matches: Promise<(Match | null)[]> } | undefined;

  async function send(faces: SentFace[]): Promise<(Match | null)[]> {
    // Lets the caller's other calls of this tick join the batch.
    await Promise.resolve();
    batch = undefined;
    const answer = await post(address, 'gallery/identify', 'application/json', JSON.stringify({ faces }));
    return JSON.parse(new TextDecoder().decode(answer)).matches;
  }

  async function ask(picture: SentFace[]): Promise<(Match | null)[]> {
    if (picture.length === 0) return [];
    const faces = batch?.faces ?? [];
    batch ??= { faces, matches: send(faces) };
    const first = faces.length;
    for (const face of picture) faces.push(picture.length > 1 ? { ...face, picture: first } : face);
    const matches = await batch.matches;
    return picture.map((_, place) => matches[first + place] ?? null);
  }

  return {
    identify: async (face) => (await ask([toSend(face)]))[0] ?? null,
    identifyAll: async (faces) => ask(mapFaces(faces, toSend)),
  };
}
