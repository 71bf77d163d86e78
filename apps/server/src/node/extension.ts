import type { Hono } from 'hono';
import type { Desk } from '../desk';
import type { RequestRecord } from '../events';
import type { GrpcService } from '../grpc/service';
import type { Log } from './log';

/** A part of the daemon that has pipelines and routes of its own. */
export interface Extension {
  services: GrpcService[];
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
