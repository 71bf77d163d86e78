import type { Fields, InferloomError } from '@inferloom/core';
import type { Hono } from 'hono';
import type { RequestRecord } from './events';
import type { GrpcMethod } from './grpc/service';
import type { Schema } from './http/openapi';
import type { Outputs, RequestContext } from './request-context';
import type { FoundModel } from './tensors/servable';

/** Lets the tensor protocols imitate another server. Where a hook is absent or returns nothing, the default applies. */
export interface TensorOverrides {
  serverName?: string;
  findModel?(request: RequestContext, name: string, version?: string): FoundModel | undefined;
  isModelReady?(request: RequestContext, name: string, version?: string): boolean | undefined;
  messageOf?(error: InferloomError): string | undefined;
  statusOf?(error: InferloomError): number | undefined;
}

/** Everything that a protocol or a pack adds to a server. */
export interface ServerPlugin {
  routes?: Hono;
  openApi?(): { paths?: Record<string, Schema>; schemas?: Record<string, Schema> };
  /** Adds to the outputs of every run, and to their declared kinds. */
  outputs?: { values(outputs: Outputs, request: RequestContext): Promise<Outputs>; kinds(kinds: Fields): Fields };
  overrides?: TensorOverrides;
  onRequest?(record: RequestRecord): void;

  // Only the daemon uses the rest.
  grpc?: GrpcMethod[];
  /** Appended to `/metrics`, in Prometheus's text format. */
  metrics?(): Promise<string>;
  listening?(addresses: { http?: string; grpc?: string; tls?: boolean }): void;
  /** Loads the plugin's own pipelines. The daemon is ready once this has resolved. */
  load?(): Promise<void>;
  watch?: string[];
  /** Called on SIGHUP, and when a file in `watch` changes. It logs its own failures. */
  reload?(): void;
  stop?(): void;
}
