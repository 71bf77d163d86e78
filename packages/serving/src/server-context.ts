import { failure } from '@inferloom/core/errors';
import type { Runtime } from '@inferloom/runtime/hosting/protocol';
import { Hono } from 'hono';
import type { Observers, RequestRecord } from './events';
import { InFlight } from './in-flight';
import { type Limits, resolveLimits } from './limits';
import { MemoryBudget } from './memory-budget';
import type { ServerPlugin, TensorOverrides } from './plugin';
import { Registry } from './registry';
import { type Outputs, RequestContext, type RequestInfo } from './request-context';

export interface ServerSettings extends Observers {
  runtime: Runtime;
  tokens?: readonly string[];
  limits?: Partial<Limits>;
}

/** A pack's entry in the server's table: the options that it adds to `createServer`, and its plugin. */
export interface ServerPack<Options = object> {
  options?: (keyof Options)[];
  create(server: ServerContext, options: Options): ServerPlugin;
}

/** Compares in constant time. */
function isSame(given: string, token: string): boolean {
  let difference = given.length ^ token.length;
  for (let i = 0; i < given.length; i++) difference |= given.charCodeAt(i) ^ token.charCodeAt(i % token.length);
  return difference === 0;
}

/** State shared by all protocols: authentication, memory limits, plugins and the pipeline registry. */
export class ServerContext {
  readonly app = new Hono();
  readonly plugins: ServerPlugin[] = [];
  readonly overrides: TensorOverrides = {};
  readonly limits: Limits;
  readonly memory: MemoryBudget;
  readonly registry: Registry;
  readonly needsToken: boolean;
  readonly #settings: ServerSettings;
  readonly #requests = new InFlight();
  #closing: Promise<void> | undefined;

  constructor(settings: ServerSettings) {
    this.limits = resolveLimits(settings.limits);
    this.memory = new MemoryBudget(this.limits.maxHeldBytes);
    this.registry = new Registry({ ...settings, limits: this.limits });
    this.needsToken = Boolean(settings.tokens?.length);
    this.#settings = settings;
  }

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  get isReady(): boolean {
    return !this.isClosing && this.registry.isReady;
  }

  /** Of two routes that match a request, the one that was added first answers. */
  use(plugin: ServerPlugin): void {
    this.plugins.push(plugin);
    Object.assign(this.overrides, plugin.overrides);
    if (plugin.routes) this.app.route('/', plugin.routes);
  }

  /** Starts a request's timeout. Its `close` must always be called. */
  open(info: RequestInfo): RequestContext {
    this.#requests.add();
    return new RequestContext(this, info);
  }

  /** Throws if this `Authorization` header is not accepted, or the server is closing. */
  authorise(header: string | undefined): void {
    if (this.needsToken) {
      const given = /^bearer +(\S+)$/i.exec(header?.trim() ?? '')?.[1];
      if (!given || !this.#settings.tokens?.some((token) => isSame(given, token))) {
        const reason = given ? 'The token is not accepted.' : 'The server needs a token.';
        throw failure('unauthorised', reason, 'Send "Authorization: Bearer TOKEN"; in a page, give "server.token".');
      }
    }
    if (this.isClosing) throw failure('server-unavailable', 'The server is stopping.', 'Try again shortly.');
  }

  extendOutputs(outputs: Outputs): Outputs {
    return this.plugins.reduce((all, plugin) => plugin.outputs?.values(all) ?? all, outputs);
  }

  finish(record: RequestRecord): void {
    this.#requests.remove();
    for (const plugin of this.plugins) plugin.onRequest?.(record);
    this.#settings.onRequest?.(record);
  }

  /** Refuses new requests, waits for those in flight, and ends the workers. Their timeouts bound the wait. */
  close(): Promise<void> {
    this.#closing ??= this.#requests.idle().then(() => this.registry.close());
    return this.#closing;
  }
}
