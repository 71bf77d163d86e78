// The gallery's part of the OpenAPI document.
import {
  bodySchemas,
  inJson,
  list,
  NUMBER,
  named,
  operation,
  orNull,
  record,
  type Schema,
  TEXT,
  WHOLE,
} from '@inferloom/serving/http/openapi';
import { MAX_PEOPLE } from './parameters';
import { PAGE } from './people-routes';

const BOOLEAN = { type: 'boolean' };
const LIMIT = { type: 'integer', minimum: 1, maximum: MAX_PEOPLE };
const THUMBNAIL = { ...TEXT, description: 'An image, as a base64 data URL.' };
const [BOX, MATCH] = [named('Box'), orNull(named('Match'))];

const picture = { type: ['number', 'string'], description: 'Among faces with the same one, a person is named once.' };
const embedding = list(NUMBER);
const person = record({ name: TEXT, thumbnail: THUMBNAIL, photos: list(record({ embedding })) }, ['name', 'photos']);
const format = { format: { const: 'inferloom-gallery' }, version: { const: 1 } };

export const SCHEMAS = {
  Match: record({ name: TEXT, similarity: NUMBER }),
  Box: record({ x: NUMBER, y: NUMBER, width: NUMBER, height: NUMBER }),
  Face: record({ embedding, space: TEXT, quality: record({ flags: list(TEXT) }), picture }, ['embedding', 'space']),
  Calibration: record({ space: TEXT, centre: NUMBER, spread: NUMBER }),
  Gallery: record(
    { ...format, space: TEXT, dimensions: WHOLE, calibration: named('Calibration'), people: list(person) },
    ['format', 'version', 'people'],
  ),
};

const inPath = (name: string, description: string): Schema => ({
  name,
  in: 'path',
  required: true,
  schema: TEXT,
  description,
});
const inQuery = (name: string, schema: Schema, description: string): Schema => ({
  name,
  in: 'query',
  schema,
  description,
});
const jsonBody = (schema: Schema): Schema => ({ required: true, content: inJson(schema) });

const NAME = inPath('name', 'Percent-encoded UTF-8. The names "." and ".." need a space after them.');
const PIPELINE = inQuery('pipeline', TEXT, 'The pipeline for a photo, where several embed faces.');

/** Embeddings, or a photo in any form that a run takes. */
function facesBody(more: Record<string, Schema> = {}): Schema {
  const { request } = bodySchemas({ image: 'image' }, {});
  const faces = record({ faces: list(named('Face')), ...more }, ['faces']);
  const photo = record({ image: { ...TEXT, contentEncoding: 'base64' }, ...more }, ['image']);
  return { required: true, content: { ...request, ...inJson({ oneOf: [faces, photo] }) } };
}

export function identifyPaths(): Record<string, Schema> {
  const answers = [record({ matches: list(MATCH) }), record({ faces: list(record({ box: BOX, match: MATCH })) })];
  const summary = 'Names embeddings, which gives "matches", or the faces in a photo, which gives "faces".';
  const more = { parameters: [PIPELINE], requestBody: facesBody() };
  return { '/gallery/identify': { post: operation('identify', summary, inJson({ oneOf: answers }), more) } };
}

const admin = (id: string, summary: string, answer: Schema, parameters: Schema[] = [], requestBody?: Schema): Schema =>
  operation(id, summary, inJson(answer), {
    security: [{ adminToken: [] }],
    parameters,
    ...(requestBody && { requestBody }),
  });

export function peoplePaths(): Record<string, Schema> {
  const [name, removed] = [record({ name: TEXT }), record({ removed: BOOLEAN })];
  const withBox = (fields: Record<string, Schema>): Schema => record({ ...fields, box: BOX }, Object.keys(fields));
  const listed = record({ name: TEXT, photos: WHOLE, thumbnail: THUMBNAIL }, ['name', 'photos']);
  const page = record({ people: list(listed), next: orNull(TEXT) });
  const paging = [
    inQuery('after', TEXT, 'The "next" of the last page.'),
    inQuery('limit', { ...LIMIT, default: PAGE }, 'The most people in the page.'),
    inQuery('thumbnails', BOOLEAN, `Adds thumbnails. A page then has at most ${PAGE} people.`),
  ];
  const enrolling = [NAME, PIPELINE, inQuery('force', BOOLEAN, 'Enrols a face even if it matches someone else.')];
  const enrolment = facesBody({ force: BOOLEAN, thumbnail: THUMBNAIL });
  const renaming = jsonBody(record({ name: TEXT, merge: BOOLEAN }, ['name']));
  const splitting = jsonBody(record({ photos: list(TEXT), to: TEXT }));
  const searching = [PIPELINE, inQuery('limit', { ...LIMIT, default: 10 }, 'How many people.')];
  const nearest = withBox({ matches: list(named('Match')) });
  const refusal = { person: WHOLE, name: TEXT, photo: WHOLE, reason: TEXT, remedy: TEXT };
  const report = record({ added: WHOLE, refused: list(record(refusal, ['person', 'reason', 'remedy'])) });
  const [gallery, calibration] = [named('Gallery'), named('Calibration')];
  const photo = inPath('photo', "An id from the person's photos.");
  return {
    '/gallery/people': { get: admin('listPeople', 'Lists people by name, a page at a time.', page, paging) },
    '/gallery/people/{name}': {
      post: admin('enrol', 'Enrols a photo or embeddings.', withBox({ name: TEXT }), enrolling, enrolment),
      patch: admin('rename', 'Renames a person, or with "merge" joins them to another.', name, [NAME], renaming),
      delete: admin('remove', 'Removes a person.', removed, [NAME]),
    },
    '/gallery/people/{name}/photos': {
      get: admin('listPhotos', "Lists the ids of a person's photos.", record({ photos: list(TEXT) }), [NAME]),
    },
    '/gallery/people/{name}/photos/{photo}': {
      delete: admin('removePhoto', 'Removes one photo of a person.', removed, [NAME, photo]),
    },
    '/gallery/people/{name}/split': {
      post: admin('split', 'Moves some photos to another person, who may be new.', name, [NAME], splitting),
    },
    '/gallery/people/{name}/verify': {
      post: admin(
        'verify',
        'Checks one face against one person.',
        withBox({ match: MATCH }),
        [NAME, PIPELINE],
        facesBody(),
      ),
    },
    '/gallery/search': {
      post: admin(
        'search',
        'Gives the people nearest to one face, best first.',
        nearest,
        searching,
        facesBody({ limit: LIMIT }),
      ),
    },
    '/gallery/calibration': {
      put: admin('setCalibration', 'Stores a calibration.', calibration, [], jsonBody(calibration)),
    },
    '/gallery/export': {
      get: admin('export', 'Streams the whole gallery.', gallery, [inQuery('name', TEXT, 'Only this person.')]),
    },
    '/gallery/import': { post: admin('import', 'Adds the good entries of an export.', report, [], jsonBody(gallery)) },
  };
}
