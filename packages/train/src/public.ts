// The types that `inferloom/train` exports on every platform.
export type { TrainOptions } from './client';
export type { TrainProgress } from './fit';
export type { ClassMetrics, Metrics } from './metrics';
export type { Trained, TrainedInput } from './report';
export type { TrainData } from './rows';
