import type { AnyStep } from '@inferloom/core';
import type { Pack } from '@inferloom/runtime/service/pack';
import type { builtInPacks } from './index';

type BuiltInPacks = ReturnType<typeof builtInPacks>;
type StepOf<P> = P extends Pack<infer Step> ? Step : never;
type OptionsOf<Packs> = Packs extends readonly [Pack<AnyStep, infer Options>, ...infer Rest]
  ? Options & OptionsOf<Rest>
  : unknown;

/** The steps that `definePipeline` offers. Internal packs declare `AnyStep`, which would accept any name. */
export type BuiltInStep = Specific<StepOf<BuiltInPacks[number]>>;
type Specific<Step extends AnyStep> = Step extends unknown ? (string extends Step['name'] ? never : Step) : never;

/** What the packs add to the options of `createPipeline`. */
export type PackOptions = OptionsOf<BuiltInPacks>;
