import type { EngineRequest } from '@inferloom/engines/table';
import type { ServerSettings } from '../offload/settings';

/** The options of a pipeline, checked and with their defaults. */
export interface Settings extends EngineRequest {
  mirror?: URL;
  cache: boolean;
  trustCache?: boolean;
  concurrency: number;
  early: boolean;
  server?: ServerSettings;
}
