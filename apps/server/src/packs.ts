// The only place where the server names a pack.
import { facesServer } from '@inferloom/faces/server/routes';
import { tfsServer } from '@inferloom/ovms/server/tfs/rest';

/** Every server has these packs' routes and options. A pack's command may add more, as a daemon's `extensions`. */
export const PACKS = [facesServer, tfsServer] as const;

/** Apart from `PACKS`, so that `inferloom/server` holds no gRPC code. */
export const GRPC_SERVICES = [async () => (await import('@inferloom/ovms/server/tfs/grpc')).tfsService];

export type { FacesServerOptions as PackOptions } from '@inferloom/faces/server/routes';
