import { failure } from '@inferloom/core/errors';
import type { Desk } from '../desk';
import type { Listener } from './listen';

export async function listenGrpc(_desk: Desk, _host: string, _port: number): Promise<Listener> {
  throw failure('invalid-options', 'gRPC is not served.', 'Leave out --grpc-port.');
}
