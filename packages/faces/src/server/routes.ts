import { count, validOptions } from '@inferloom/core';
import { json, routesOf, type ServerPack } from '@inferloom/serving';
import { Hono } from 'hono';
import * as z from 'zod/mini';
import { IDENTIFY_RATE, MAX_IMPORT_BYTES } from './defaults';
import { Identifier, type ServedGallery } from './identifier';
import { matchOutputs } from './match-outputs';
import { identifyPaths, peoplePaths, SCHEMAS } from './openapi';
import { canManage, noGallery, peopleRoutes } from './people-routes';
import { readSent } from './sent-faces';

export interface FacesServerOptions {
  /** Names the faces that its pipelines find, and those that pages send. With `adminTokens`, its people can be managed. */
  gallery?: ServedGallery;
  /** The faces that one token, or one address, may identify in a second. The default is 200, and 0 is no limit. */
  identifyRate?: number;
  /** The size of a gallery to import. The default is 1 GB. */
  maxImportBytes?: number;
}

const limitsSchema = z.object({
  identifyRate: z.optional(z.number().check(z.gte(0))),
  maxImportBytes: z.optional(count),
});

/** The gallery's routes, and a `match` for each face in a run's outputs. */
export const facesServer: ServerPack<FacesServerOptions> = {
  options: ['gallery', 'identifyRate', 'maxImportBytes'],
  create(server, { gallery, identifyRate = IDENTIFY_RATE, maxImportBytes = MAX_IMPORT_BYTES }) {
    validOptions(limitsSchema, { identifyRate, maxImportBytes });
    const identifier = gallery && new Identifier(gallery, identifyRate);
    const identify = routesOf(server)('identify', async (c, request) => {
      if (!identifier) throw noGallery();
      // Before a photo takes a worker's time.
      identifier.checkRate(request, 1);
      const { faces, photo } = await readSent(c, request, server.registry);
      if (!photo) return json({ matches: await identifier.identifyByPicture(request, faces) });
      const [matches] = await identifier.identify(request, [faces]);
      return json({ faces: photo.faces.map(({ box }, place) => ({ box, match: matches?.[place] ?? null })) });
    });
    return {
      routes: new Hono().post('/gallery/identify', identify).route('/', peopleRoutes(server, gallery, maxImportBytes)),
      outputs: identifier && matchOutputs(identifier),
      openApi: () => ({
        paths: gallery && { ...identifyPaths(), ...(canManage(gallery) && peoplePaths()) },
        schemas: SCHEMAS,
      }),
    };
  },
};
