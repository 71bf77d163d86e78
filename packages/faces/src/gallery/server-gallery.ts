import { InferloomError } from '@inferloom/core/errors';
import type { Address } from '@inferloom/runtime/offload/address';
import { fetchBytes } from '@inferloom/runtime/offload/request';
import pLimit from 'p-limit';
import { batched, toSend } from '../client/identify';
import { readAddress, type ServerGalleryOptions } from '../client/options';
import { download, JSON_TYPE, parse, upload } from '../client/transfer';
import { encodeSegment, encodeText } from '../url-text';
import { readThumbnail } from './contents';
import { readPhotoId, readPhotoIds } from './edits';
import { mapFaces } from './embedding';
import { type GalleryData, headerOf } from './format';
import type { Match } from './match';
import { readName } from './names';
import { readCalibration } from './options';
import { readPage, readSearchLimit } from './queries';
import type { EnrolledPerson, ImportReport, RemoteGallery } from './remote';
import { galleryClosed } from './store';

export type { ServerGalleryOptions };

/** Calls to `identify` and `identifyAll` that are made together share one request. All else needs an admin token. */
export interface ServerGallery extends RemoteGallery {}

const pathOf = (name: string, rest = ''): string => `people/${encodeSegment(readName(name))}${rest}`;

/**
 * The gallery of `inferloom serve --gallery`. With a page's token it is sent embeddings and answers with names, so the
 * caller never holds anyone else's vector.
 *
 * @example
 * const gallery = serverGallery({ url: 'https://ml.example.com', token });
 * for await (const { faces } of nameFaces(pipeline.stream(video), gallery)) draw(faces);
 */
export function serverGallery(options: ServerGalleryOptions): ServerGallery {
  const address = readAddress(options);
  let isOpen = true;
  /** Changes are sent one at a time, so that they apply in the order of their calls. */
  const changes = pLimit(1);

  function server(): Address {
    if (isOpen) return address;
    throw galleryClosed();
  }

  const send = async <T>(to: Address, method: string, path: string, body?: object): Promise<T> =>
    parse(await fetchBytes(to, `gallery/${path}`, { method, type: JSON_TYPE, body: body && JSON.stringify(body) }));
  const ask = <T>(method: string, path: string, body?: object): Promise<T> => send(server(), method, path, body);

  const change = (method: string, path: string, body?: object): Promise<{ removed: boolean }> =>
    changes(send<{ removed: boolean }>, server(), method, path, body);

  const identify = batched(async (faces) => (await ask<{ matches: Match[] }>('POST', 'identify', { faces })).matches);

  async function* exportJson(): AsyncGenerator<string> {
    yield* download(server(), 'gallery/export');
  }

  return {
    identify: async (face) => (await identify([toSend(face)]))[0] ?? null,
    identifyAll: async (faces) => identify(mapFaces(faces, toSend)),
    async verify(name, face) {
      return (await ask<{ match: Match | null }>('POST', pathOf(name, '/verify'), { faces: [toSend(face)] })).match;
    },
    async search(face, options) {
      const body = { faces: [toSend(face)], limit: readSearchLimit(options) };
      return (await ask<{ matches: Match[] }>('POST', 'search', body)).matches;
    },
    async people(options) {
      const { after, limit } = readPage(options);
      const found: EnrolledPerson[] = [];
      for (let next: string | null = after; next !== null && found.length < limit; ) {
        const query: string = `thumbnails=true&limit=${Math.min(limit - found.length, 100)}&after=${encodeText(next)}`;
        const page = await ask<{ people: EnrolledPerson[]; next: string | null }>('GET', `people?${query}`);
        found.push(...page.people);
        next = page.next;
      }
      return found;
    },
    photos: async (name) => (await ask<{ photos: string[] }>('GET', pathOf(name, '/photos'))).photos,
    async enrol(name, faces, options) {
      const more = { thumbnail: readThumbnail(options?.thumbnail), force: options?.force === true };
      await change('POST', pathOf(name), {
        faces: Array.from(Array.isArray(faces) ? faces : [faces], toSend),
        ...more,
      });
    },
    rename: async (from, to) => void (await change('PATCH', pathOf(from), { name: readName(to) })),
    merge: async (from, into) => void (await change('PATCH', pathOf(from), { name: readName(into), merge: true })),
    async split(name, photos, to) {
      await change('POST', pathOf(name, '/split'), { photos: readPhotoIds(photos), to: readName(to) });
    },
    async removePhoto(name, photo) {
      // An id that is empty, or is dots, would leave a path to something else. No photo has such an id.
      const id = encodeSegment(readPhotoId(photo) || ' ');
      return (await change('DELETE', pathOf(name, `/photos/${id}`))).removed;
    },
    async remove(name) {
      try {
        return (await change('DELETE', pathOf(name))).removed;
      } catch (thrown) {
        if (thrown instanceof InferloomError && thrown.code === 'unknown-person') return false;
        throw thrown;
      }
    },
    setCalibration: async (calibration) => void (await change('PUT', 'calibration', readCalibration(calibration))),
    async export(names) {
      if (Array.isArray(names)) {
        const whole: GalleryData = { ...headerOf({}), people: [] };
        for (const name of names) {
          const { people, ...header } = await ask<GalleryData>('GET', `export?name=${encodeText(readName(name))}`);
          Object.assign(whole, header).people.push(...people);
        }
        return whole;
      }
      let text = '';
      for await (const chunk of exportJson()) text += chunk;
      return JSON.parse(text);
    },
    exportJson,
    import: async (data) => changes(upload<ImportReport>, server(), 'gallery/import', data),
    async close() {
      isOpen = false;
      await changes(() => {});
    },
  };
}
