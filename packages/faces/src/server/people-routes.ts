import { failure, InferloomError } from '@inferloom/core';
import type { Handle, Protocol, RequestContext, ServerContext } from '@inferloom/serving';
import { badRequest, json, NATIVE, routesOf, streamBody, streamText } from '@inferloom/serving';
import { type Context, type Handler, Hono } from 'hono';
import type { Gallery } from '../gallery/gallery';
import { readName } from '../gallery/names';
import { readCalibration } from '../gallery/options';
import type { RemoteGallery } from '../gallery/remote';
import type { ServedGallery } from './identifier';
import { nameIn, readBoolean, readFields, readLimit, readQuery } from './parameters';
import { oneFace, readSent } from './sent-faces';
import { askStore, asOutage } from './store';

type People = Gallery | RemoteGallery;
type Action = (c: Context, request: RequestContext, people: People) => ReturnType<Handle>;

/** People in a page, unless more are asked for. It is also the most with thumbnails, which may take 200 kB each. */
export const PAGE = 100;

/** Here the gallery's options come from the request. */
const PROTOCOL: Protocol = { ...NATIVE, statusOf: ({ code }) => (code === 'invalid-options' ? 400 : undefined) };

export const canManage = (gallery: ServedGallery | undefined): gallery is People =>
  typeof (gallery as Partial<People> | undefined)?.exportJson === 'function';

export const noGallery = (): InferloomError =>
  failure('not-found', 'The server has no gallery.', 'Serve it with --gallery people.db.');

const list: Action = async (c, request, gallery) => {
  const query = readQuery(c, 'after', 'limit', 'thumbnails');
  const withThumbnails = readBoolean('thumbnails', query.thumbnails);
  const limit = Math.min(readLimit(query.limit) ?? PAGE, withThumbnails ? PAGE : Infinity);
  // One more shows whether there is a next page.
  const found = await askStore(request, () => gallery.people({ after: query.after, limit: limit + 1 }));
  const people = found
    .slice(0, limit)
    .map((each) => (withThumbnails ? each : { name: each.name, photos: each.photos }));
  return json({ people, next: found.length > limit ? people.at(-1)?.name : null });
};

const rename: Action = async (c, request, gallery) => {
  readQuery(c);
  const from = nameIn(c);
  const fields = await readFields(c, request, 'name', 'merge');
  const [name, merge] = [readName(fields.name), readBoolean('merge', fields.merge)];
  await askStore(request, () => (merge ? gallery.merge(from, name) : gallery.rename(from, name)));
  return json({ name });
};

const remove: Action = async (c, request, gallery) => {
  // Above all here, a parameter that was meant to narrow the request must not be passed over.
  readQuery(c);
  const name = nameIn(c);
  if (await askStore(request, () => gallery.remove(name))) return json({ removed: true });
  throw failure('unknown-person', `Nobody is enrolled as ${JSON.stringify(name)}.`, 'GET /gallery/people lists them.');
};

const photos: Action = async (c, request, gallery) =>
  json({ photos: await askStore(request, () => gallery.photos(nameIn(c))) });

const removePhoto: Action = async (c, request, gallery) =>
  json({ removed: await askStore(request, () => gallery.removePhoto(nameIn(c), c.req.param('photo') as string)) });

const split: Action = async (c, request, gallery) => {
  const from = nameIn(c);
  const { photos, to } = await readFields(c, request, 'photos', 'to');
  if (!Array.isArray(photos) || photos.some((id) => typeof id !== 'string'))
    throw badRequest('"photos" is not a list of ids.', 'GET /gallery/people/NAME/photos gives them.');
  const name = readName(to);
  await askStore(request, () => gallery.split(from, photos, name));
  return json({ name });
};

const calibrate: Action = async (c, request, gallery) => {
  const calibration = readCalibration(await readFields(c, request));
  await askStore(request, () => gallery.setCalibration(calibration));
  return json(calibration);
};

const exportAll: Action = async (c, request, gallery) => {
  const { name } = readQuery(c, 'name');
  if (name !== undefined) return json(await askStore(request, () => gallery.export([name])));
  const body = await streamText(c, request, gallery.exportJson()).catch((thrown) => {
    throw asOutage(thrown, request);
  });
  return { body, headers: { 'content-type': 'application/json' } };
};

/** The routes that need an admin token. */
export function peopleRoutes(server: ServerContext, gallery: ServedGallery | undefined, maxImportBytes: number): Hono {
  const { registry } = server;
  const route = (method: string, action: Action): Handler =>
    routesOf(server, PROTOCOL, { needsAdmin: true })(method, async (c, request) => {
      if (!gallery) throw noGallery();
      if (!canManage(gallery))
        throw failure('not-found', "The server's gallery can only identify.", 'Give it one from openGallery.');
      const response = await action(c, request, gallery);
      return { ...response, headers: { ...response.headers, 'cache-control': 'no-store' } };
    });

  const enrol: Action = async (c, request, people) => {
    const [name, query] = [nameIn(c), readQuery(c, 'force', 'pipeline')];
    const { fields, faces, photo } = await readSent(c, request, registry);
    const force = readBoolean('force', fields.force ?? query.force);
    const subject = await photo?.subject();
    await askStore(request, () =>
      people.enrol(name, subject ?? faces, { force, thumbnail: fields.thumbnail as string }),
    );
    return json({ name, ...(subject && { box: subject.box }) });
  };

  const search: Action = async (c, request, people) => {
    const query = readQuery(c, 'limit', 'pipeline');
    const sent = await readSent(c, request, registry);
    const [limit, { face, ...box }] = [readLimit(sent.fields.limit ?? query.limit), await oneFace(sent)];
    return json({ matches: await askStore(request, () => people.search(face, { limit })), ...box });
  };

  const verify: Action = async (c, request, people) => {
    const name = nameIn(c);
    const { face, ...box } = await oneFace(await readSent(c, request, registry));
    return json({ match: await askStore(request, () => people.verify(name, face)), ...box });
  };

  const importAll: Action = async (c, request, people) => {
    readQuery(c);
    if (c.req.header('content-type')?.toLowerCase().startsWith('multipart/'))
      throw badRequest('An import is not sent as a form.', 'Send the file as the body: curl -X POST -T FILE.');
    const body = streamBody(c, request, { maxBytes: maxImportBytes, flag: '--max-import-mb' });
    try {
      return json(await people.import(body));
    } catch (thrown) {
      throw thrown instanceof InferloomError && thrown.code === 'invalid-gallery' ? thrown : asOutage(thrown, request);
    }
  };

  return new Hono()
    .get('/gallery/people', route('people', list))
    .post('/gallery/people/:name', route('enrol', enrol))
    .patch('/gallery/people/:name', route('rename', rename))
    .delete('/gallery/people/:name', route('remove', remove))
    .get('/gallery/people/:name/photos', route('photos', photos))
    .delete('/gallery/people/:name/photos/:photo', route('remove-photo', removePhoto))
    .post('/gallery/people/:name/split', route('split', split))
    .post('/gallery/people/:name/verify', route('verify', verify))
    .post('/gallery/search', route('search', search))
    .put('/gallery/calibration', route('calibrate', calibrate))
    .get('/gallery/export', route('export', exportAll))
    .post('/gallery/import', route('import', importAll));
}
