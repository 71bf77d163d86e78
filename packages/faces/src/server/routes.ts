import { failure, isRecord } from '@inferloom/core';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import { json, readBody, readJson, routesOf, type ServerPack } from '@inferloom/serving';
import {
  inJson,
  list,
  NUMBER,
  named,
  operation,
  orNull,
  record,
  type Schema,
  TEXT,
} from '@inferloom/serving/http/openapi';
import { Hono } from 'hono';
import { identifyByPicture, matchOutputs, type ServedGallery } from './gallery';

export interface FacesServerOptions {
  /** Names the faces that its pipelines find, and those that pages send. */
  gallery?: ServedGallery;
}

function describeIdentify(): Schema {
  const picture = { type: ['number', 'string'], description: 'Among faces with the same one, a person is named once.' };
  const face = { embedding: list(NUMBER), space: TEXT, quality: record({ flags: list(TEXT) }), picture };
  const faces = record({ faces: list(record(face, ['embedding', 'space'])) });
  const matches = record({ matches: list(orNull(named('Match'))) });
  const requestBody = { required: true, content: inJson(faces) };
  return operation('identify', 'Names faces from the gallery.', inJson(matches), { requestBody });
}

/** The gallery's routes, and a `match` for each face in a run's outputs. */
export const facesServer: ServerPack<FacesServerOptions> = {
  options: ['gallery'],
  create(server, { gallery }) {
    const { limits } = server;
    const identify = routesOf(server)('identify', async (c, request) => {
      if (!gallery) throw failure('not-found', 'The server has no gallery.', 'Serve it with --gallery FILE.');
      const body = readJson(await readBody(c, request), limits);
      const faces = isRecord(body) ? body.faces : undefined;
      if (!Array.isArray(faces))
        throw failure('invalid-input', 'The body has no faces.', 'Send { faces: [{ embedding, space }] }.');
      if (faces.length > limits.maxItems) throw overLimit(`There are over ${limits.maxItems} faces.`, '--max-items');
      return json({ matches: identifyByPicture(gallery, faces) });
    });
    return {
      routes: new Hono().post('/gallery/identify', identify),
      outputs: gallery && matchOutputs(gallery),
      openApi: () => ({
        paths: gallery && { '/gallery/identify': { post: describeIdentify() } },
        schemas: { Match: record({ name: TEXT, similarity: NUMBER }) },
      }),
    };
  },
};
