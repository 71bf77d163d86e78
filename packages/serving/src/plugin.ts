import type { InferloomError } from '@inferloom/core/errors';
import type { Exchange } from './request-context';
import type { Found, VersionState } from './tensors/servable';

/** How the tensor protocols stand in for another server. Where a hook is absent or gives nothing, they answer as ours. */
export interface Dialect {
  serverName?: string;
  /** As `findServable`. */
  find?(exchange: Exchange, name: string, version?: string): Found | undefined;
  /** As `statesOf`. */
  statesOf?(exchange: Exchange, name: string, version?: string): VersionState[] | undefined;
  /** The text of a refusal. */
  messageOf?(error: InferloomError): string | undefined;
  /** Its status over HTTP. */
  statusOf?(error: InferloomError): number | undefined;
}
