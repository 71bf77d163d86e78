// The runtime's part of what `inferloom` exports on every platform.
export type {
  Condition,
  Config,
  ErrorCode,
  Flow,
  GraphStep,
  ModelConfig,
  ModelSource,
  Problem,
  Ref,
  RunOn,
  SerialisedError,
  TensorInput,
  Timings,
  TypedConfig,
} from '@inferloom/core';
export type { Backend } from '@inferloom/engines/opened';
export type { Progress } from '@inferloom/store/host';
export type { BackendInfo, Pipeline, Placement, RemoteServer, RunOptions, StreamOptions } from './api';
export * from './public-worker';
export type * from './trace/types';
