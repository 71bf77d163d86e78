// The runtime's part of what `inferloom` exports on every platform.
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
