// The only place where the server names a pack.
import { facesServer } from '@inferloom/faces/server/routes';
import { tfsServer } from '@inferloom/ovms/server/tfs/rest';
import type { GrpcMethod } from '@inferloom/serving/grpc/service';
import type { ServerContext } from '@inferloom/serving/server-context';

/** Every server has these packs' routes and options. A pack's command may add more, as a daemon's `extensions`. */
export const PACKS = [facesServer, tfsServer] as const;

/** Loaded only when a gRPC port is opened. */
export const GRPC_SERVICES: (() => Promise<(server: ServerContext) => GrpcMethod[]>)[] = [
  async () => (await import('@inferloom/ovms/server/tfs/grpc')).tfsService,
];

export type { FacesServerOptions as PackOptions } from '@inferloom/faces/server/routes';
