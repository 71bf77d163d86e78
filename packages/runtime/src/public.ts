// What `inferloom` exports on every platform, beside `createPipeline`.
import { type PipelineBuilder, pipelineBuilder } from '@inferloom/core/builder';
import type { BuiltInStep } from './service/steps';

export type {
  Condition,
  Config,
  ErrorCode,
  Flow,
  GraphStep,
  Image,
  ImageAccess,
  Kind,
  Model,
  ModelConfig,
  ModelSource,
  Problem,
  Ref,
  RunOn,
  SerialisedError,
  Shader,
  Step,
  Tensor,
  TensorInput,
  Timings,
  TypedConfig,
} from '@inferloom/core';
export { InferloomError } from '@inferloom/core/errors';
export { defineStep, drop } from '@inferloom/core/step';
export { toMemory } from '@inferloom/core/values/storage';
export type { Backend } from '@inferloom/engines/choose';
export type { Progress } from '@inferloom/store/host';
export type { BackendInfo, Pipeline, Placement, RemoteServer, RunOptions, StreamOptions } from './api';

/**
 * Writes a config in TypeScript. A miswired step does not compile, and `run` is typed.
 *
 * @example
 * const config = definePipeline({ inputs: { logits: 'tensor' } }, (flow, { logits }) => {
 *   const scores = flow.step('scores', 'tensor.softmax', { in: { tensor: logits } });
 *   return { scores: scores.tensor };
 * });
 */
export const definePipeline: PipelineBuilder<BuiltInStep> = pipelineBuilder();
