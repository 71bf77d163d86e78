import { count, failure, options as strictOptions, validOptions } from '@inferloom/core';
import type { Runtime } from '@inferloom/runtime/hosting/protocol';
import type { Deployment, Limits, Observers } from '@inferloom/serving';
import { DEFAULT_LIMITS, errorResponse, respond, ServerContext } from '@inferloom/serving';
import type { Hono } from 'hono';
import * as z from 'zod/mini';
import { allowOrigins } from './cors';
import { kserveRoutes } from './kserve/rest';
import { nativeRoutes } from './native/routes';
import { offloadRoutes } from './offload/routes';
import { PACKS, type PackOptions } from './packs';

export interface ServerOptions extends Observers, PackOptions {
  /** What runs the pipelines: `runtime`, from `inferloom/server/node`. */
  runtime: Runtime;
  pipelines: readonly Deployment[];
  /** Bearer tokens. With any, every route but the health checks needs one. */
  tokens?: readonly string[];
  /** Tokens that may also list, change and export the gallery's people. Without one, nobody can. */
  adminTokens?: readonly string[];
  /** The origins whose pages may call it, beside its own. */
  cors?: readonly string[];
  limits?: Partial<Limits>;
}

export interface Server {
  /** Mount it with `app.route('/ml', server.app)`, or give `server.app.fetch` to any host. */
  readonly app: Hono;
  /** Settles when the pipelines have loaded. Until then it is alive, and answers 503. */
  readonly ready: Promise<void>;
  /** Loads these, or the last ones again, and moves over with no request dropped. If it rejects, nothing has changed. */
  reload(pipelines?: readonly Deployment[]): Promise<void>;
  /** Refuses new requests, answers those in flight, and ends the workers. */
  close(): Promise<void>;
}

const optionsSchema = strictOptions({
  runtime: z.looseObject({ start: z.unknown(), cores: count }),
  pipelines: z.array(
    strictOptions({
      config: z.custom((config) => Boolean(config)),
      name: z.optional(z.string().check(z.minLength(1))),
      version: z.optional(count),
      options: z.optional(z.looseObject({})),
      workers: z.optional(count.check(z.lte(256))),
      offloadOnly: z.optional(z.boolean()),
      share: z.optional(z.boolean()),
    }),
  ),
  tokens: z.optional(z.array(z.string())),
  adminTokens: z.optional(z.array(z.string())),
  cors: z.optional(z.array(z.string())),
  limits: z.optional(
    strictOptions(Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, z.optional(count)]))),
  ),
  ...Object.fromEntries(PACKS.flatMap((pack) => pack.options ?? []).map((name) => [name, z.optional(z.unknown())])),
  onRequest: z.optional(z.unknown()),
  onEvent: z.optional(z.unknown()),
});

/** A server with all its routes, and no pipeline loaded yet. */
export function createContext(options: ServerOptions): ServerContext {
  if (!options?.runtime)
    throw failure('invalid-options', 'The option "runtime" is missing.', 'Import it from "inferloom/server/node".');
  validOptions(optionsSchema, options);

  const server = new ServerContext(options);
  server.app.use(allowOrigins(options.cors ?? [])).notFound((c) => {
    const error = failure('not-found', `There is no such route for ${c.req.method}.`, 'GET /openapi.json lists them.');
    return respond(c, errorResponse(error));
  });
  for (const routesFor of [nativeRoutes, offloadRoutes, kserveRoutes]) server.use({ routes: routesFor(server) });
  for (const pack of PACKS) server.use(pack.create(server, options));
  return server;
}

/**
 * Makes the Hono app that serves some pipelines.
 *
 * @example
 * const server = createServer({ runtime, pipelines: [{ config: 'pipeline.yaml' }] });
 * await server.ready;
 * app.route('/ml', server.app);
 */
export function createServer(options: ServerOptions): Server {
  const server = createContext(options);
  let latest = options.pipelines;
  return {
    app: server.app,
    ready: server.registry.deploy(latest),
    async reload(next = latest) {
      if (server.isClosing) throw failure('disposed', 'The server has been closed.', 'Create another.');
      await server.registry.deploy(next);
      latest = next;
    },
    close: () => server.close(),
  };
}
