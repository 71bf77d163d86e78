// A training worker gets one job, and ends with its result.
import type { SerialisedError } from '@inferloom/core';
import type { Batch } from './batch';
import type { TrainProgress } from './fit';
import type { Trained } from './report';
import type { TrainSettings } from './settings';

export interface Job {
  batch: Batch;
  settings: TrainSettings;
}

export type JobEvent = { progress: TrainProgress } | { trained: Trained } | { error: SerialisedError };
