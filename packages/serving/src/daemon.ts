import type { Hono } from 'hono';
import type { Desk } from './server-context';
import type { RequestRecord } from './events';
import type { GrpcService } from './grpc/service';
import type { Log } from './node/log';

/** A part of the daemon that has pipelines and routes of its own. */
export interface Extension {
  services: GrpcService[];
  /** Where the ports were opened. */
  listening?(addresses: { http?: string; grpc?: string }): void;
  /** The daemon is ready once this has settled. */
  load(): Promise<void>;
  /** On SIGHUP. It logs its own failures. */
  reload(): void;
  request(record: RequestRecord): void;
  /** To follow the daemon's own, in Prometheus's text form. */
  readMetrics(): Promise<string>;
  stop(): void;
}

/** Called before the ports open. */
export type Extend = (parts: { desk: Desk; app: Hono; log: Log }) => Promise<Extension>;

/** Several as one. They load in turn. */
export function allOf(...given: (Extend | undefined)[]): Extend | undefined {
  const makers = given.filter((extend) => extend !== undefined);
  if (makers.length < 2) return makers[0];
  return async (parts) => {
    const all = await Promise.all(makers.map((extend) => extend(parts)));
    const each = (act: (extension: Extension) => void): void => {
      for (const extension of all) act(extension);
    };
    return {
      services: all.flatMap(({ services }) => services),
      listening: (addresses) => each((extension) => extension.listening?.(addresses)),
      async load() {
        for (const extension of all) await extension.load();
      },
      reload: () => each((extension) => extension.reload()),
      request: (record) => each((extension) => extension.request(record)),
      readMetrics: async () => (await Promise.all(all.map((extension) => extension.readMetrics()))).join(''),
      stop: () => each((extension) => extension.stop()),
    };
  };
}
