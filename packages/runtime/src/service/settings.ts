import type { Backend } from '@inferloom/engines/choose';
import type { ServerSettings } from '../offload/settings';

export interface EngineRequest {
  backend: 'auto' | Backend;
  threads?: number;
  compile: boolean;
  /** Why the GPU failed an earlier worker. `auto` then skips it. */
  gpuFailure?: string;
}

/** The options of a pipeline, checked and with their defaults. */
export interface Settings extends EngineRequest {
  mirror?: URL;
  cache: boolean;
  trustCache?: boolean;
  concurrency: number;
  early: boolean;
  server?: ServerSettings;
}
