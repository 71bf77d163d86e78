import type { AnyStep, ConfigDocument, Image, Program } from '@inferloom/core';
import type { Backend, Candidate } from '@inferloom/engines/choose';
import type { StoreHost } from '@inferloom/store/host';

export interface EngineRequest {
  backend: 'auto' | Backend;
  threads?: number;
  compile: boolean;
}

/** What it takes to read and check a config. The CLI does that without a worker. */
export interface ConfigPlatform {
  store: StoreHost;
  backends: readonly Backend[];
  parseConfig(text: string, file: string): Promise<ConfigDocument>;
  /** The user's own steps. Node finds them in these modules; a page's worker was started with them. */
  loadSteps(modules: URL[]): Promise<AnyStep[]>;
}

/** What the service needs from the platform that its worker runs on. */
export interface Platform extends ConfigPlatform {
  /** The ways to run a format, best first. */
  candidates(format: Program['format'], request: EngineRequest): Candidate[];
  /** Upright RGBA, not premultiplied, in a buffer of its own. `undefined` when the value is no picture. */
  decodeImage(source: unknown): Promise<Image | undefined>;
  nextTask(): Promise<void>;
}
