import type { Lookup, RequestContext, ServedPipeline, TensorOverrides } from '@inferloom/serving';
import { findVersions } from '@inferloom/serving';

/** In TensorFlow Serving's terms. */
export interface VersionState {
  version: number;
  state: 'LOADING' | 'AVAILABLE' | 'END';
  fault?: { code: 'UNKNOWN' | 'FAILED_PRECONDITION'; message: string };
}

/** An OVMS config also has versions that are not served. */
export interface OvmsOverrides extends TensorOverrides {
  statesOf?(request: RequestContext, name: string, version?: string): VersionState[] | undefined;
}

export function stateOf({ version, workers: { fault } }: ServedPipeline): VersionState {
  if (fault === undefined) return { version, state: 'AVAILABLE' };
  return { version, state: 'LOADING', fault: { code: 'UNKNOWN', message: fault } };
}

/** With no version, those of all, lowest first. */
export const statesOf: Lookup<VersionState[]> = (server, ...asked) =>
  (server.overrides as OvmsOverrides).statesOf?.(...asked) ?? findVersions(server, ...asked).map(stateOf);
