import type { AnyStep } from '@inferloom/core';
import type { Dialect } from './dialect';

declare const OPTIONS: unique symbol;

/**
 * A set of steps, and anything else that the runtime needs to know about them. `Step` is the union of the steps that
 * `definePipeline` offers, and `Options` is what the pack adds to the options of `createPipeline`.
 */
export interface Pack<Step extends AnyStep = AnyStep, Options = unknown> {
  /** Steps that every worker includes. They add to every page's download, so most belong in `lazySteps`. */
  steps?: readonly Step[];
  lazySteps?: LazySteps<Step>;
  /** The steps only serve translated configs: they are in the JSON schema, but not in the reference. */
  isInternal?: boolean;
  /** The module that exports each preset, by name, for the error that a preset's name gives in place of a config. */
  presets?: Record<string, string>;
  /** @internal */
  dialect?: Dialect;
  readonly [OPTIONS]?: Options;
}

/** Steps that are loaded only for a config that uses one. */
export interface LazySteps<Step extends AnyStep> {
  /** Each step's name starts with one of these. */
  prefixes: readonly string[];
  /** `base` is the config's address. Without it, the steps are only described, and never run. */
  load(base?: string): Promise<readonly Step[]>;
}
