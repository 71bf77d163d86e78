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
import { type Client, type Credentials, Tokens } from './tokens';

export interface ServerSettings extends Observers {
  runtime: Runtime;
  tokens?: readonly string[];
  adminTokens?: readonly string[];
  limits?: Partial<Limits>;
}

/** A pack's entry in the server's table: the options that it adds to `createServer`, and its plugin. */
export interface ServerPack<Options = object> {
  options?: (keyof Options)[];
  create(server: ServerContext, options: Options): ServerPlugin;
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
  readonly #tokens: Tokens;
  readonly #requests = new InFlight();
  #closing: Promise<void> | undefined;

  constructor(settings: ServerSettings) {
    this.#tokens = new Tokens(settings.tokens, settings.adminTokens);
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

  /** Throws if the sender may not use the route, or the server is closing. */
  authorise(credentials: Credentials, needsAdmin = false): Client {
    const client = this.#tokens.check(credentials, needsAdmin);
    if (this.isClosing) throw failure('server-unavailable', 'The server is stopping.', 'Try again shortly.');
    return client;
  }

  async extendOutputs(outputs: Outputs, request: RequestContext): Promise<Outputs> {
    let all = outputs;
    for (const plugin of this.plugins) if (plugin.outputs) all = await plugin.outputs.values(all, request);
    return all;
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
