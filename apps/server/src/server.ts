import { count, failure, options as strictOptions } from '@inferloom/core';
import { validOptions } from '@inferloom/core/config/validate';
import { tfsRoutes } from '@inferloom/ovms/server/tfs/rest';
import type { Runtime } from '@inferloom/runtime/hosting/protocol';
import { Hono } from 'hono';
import * as z from 'zod/mini';
import { Desk, type ServedGallery } from '@inferloom/serving/server-context';
import type { Observers } from '@inferloom/serving/events';
import { allowOrigins } from './cors';
import { NATIVE, refusal, respond } from '@inferloom/serving/http/route';
import { kserveRoutes } from './kserve/rest';
import { DEFAULT_LIMITS, type Limits } from '@inferloom/serving/limits';
import { nativeRoutes } from './native/routes';
import { offloadRoutes } from './offload/routes';
import { Registry } from '@inferloom/serving/registry';
import type { Deployment } from '@inferloom/serving/pipeline';

export interface ServerOptions extends Observers {
  /** What runs the pipelines: `runtime`, from `inferloom/server/node`. */
  runtime: Runtime;
  pipelines: readonly Deployment[];
  /** Bearer tokens. With any, every route but the health checks needs one. */
  tokens?: readonly string[];
  /** The origins whose pages may call it, beside its own. */
  cors?: readonly string[];
  limits?: Partial<Limits>;
  /** Names the faces that its pipelines find, and those that pages send. */
  gallery?: ServedGallery;
}

export interface Server {
  /** Mount it with `app.route('/ml', server.app)`, or give `server.app.fetch` to any host. */
  readonly app: Hono;
  /** Settles when the pipelines have loaded. Until then it is alive, and answers 503. */
  readonly ready: Promise<void>;
  /** Loads these, or the last ones again, and moves over with no request dropped. If it rejects, nothing has changed. */
  reload(pipelines?: readonly Deployment[]): Promise<void>;
  /** Refuses new requests, answers those in hand, and ends the workers. */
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
  cors: z.optional(z.array(z.string())),
  limits: z.optional(
    strictOptions(Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, z.optional(count)]))),
  ),
  gallery: z.optional(z.unknown()),
  onRequest: z.optional(z.unknown()),
  onEvent: z.optional(z.unknown()),
});

function checkOptions(options: ServerOptions): void {
  if (!options?.runtime)
    throw failure('invalid-options', 'The option "runtime" is missing.', 'Import it from "inferloom/server/node".');
  validOptions(optionsSchema, options);
  if (options.tokens?.some((token) => !/^[\x21-\x7e]+$/.test(token)))
    throw failure(
      'invalid-options',
      'A token is empty, or has a space or a character that a header cannot hold.',
      'Make one with "openssl rand -hex 32".',
    );
}

/** The parts of a server, with no pipeline loaded yet. */
export function assemble(options: ServerOptions): { desk: Desk; app: Hono } {
  checkOptions(options);
  const given = Object.entries(options.limits ?? {}).filter(([, value]) => value !== undefined);
  const limits: Limits = { ...DEFAULT_LIMITS, ...Object.fromEntries(given) };
  limits.maxHeldBytes = Math.max(limits.maxHeldBytes, limits.maxBodyBytes);
  // A longer one would overflow a timer, which then fires at once.
  limits.timeoutMs = Math.min(limits.timeoutMs, 2 ** 31 - 1);
  const desk = new Desk(new Registry({ ...options, limits }), { ...options, limits });
  const app = new Hono().use(allowOrigins(options.cors ?? []));
  for (const routes of [nativeRoutes, offloadRoutes, kserveRoutes, tfsRoutes]) app.route('/', routes(desk));
  app.notFound((c) => {
    const error = failure('not-found', `There is no such route for ${c.req.method}.`, 'GET /openapi.json lists them.');
    return respond(c, refusal(error, NATIVE));
  });
  return { desk, app };
}

/** Starts to load the pipelines. */
export function start({ desk, app }: ReturnType<typeof assemble>, pipelines: readonly Deployment[]): Server {
  let latest = pipelines;
  let closing: Promise<void> | undefined;
  return {
    app,
    ready: desk.registry.deploy(pipelines),
    async reload(next = latest) {
      if (closing) throw failure('disposed', 'The server has been closed.', 'Create another.');
      await desk.registry.deploy(next);
      latest = next;
    },
    close() {
      closing ??= desk.drain().then(() => desk.registry.close());
      return closing;
    },
  };
}

/**
 * Makes the Hono app that serves some pipelines.
 *
 * @example
 * const server = createServer({ runtime, pipelines: [{ config: faces() }] });
 * await server.ready;
 * app.route('/ml', server.app);
 */
export function createServer(options: ServerOptions): Server {
  return start(assemble(options), options.pipelines);
}
