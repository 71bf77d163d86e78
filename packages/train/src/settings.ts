import { choice, count, options, validOptions } from '@inferloom/core';
import * as z from 'zod/mini';
import { MAX_BATCH_SIZE, MAX_CATEGORIES, MAX_LAYERS, MAX_UNITS } from './limits';
import type { Task } from './target';

export type Activation = 'relu' | 'tanh' | 'sigmoid';

/** How to train. */
export interface TrainSettings {
  /** By default, from the labels. Whole numbers that may be either are an error. */
  task?: Task;
  /** The units of each hidden layer. `[]` is a linear model. The default is `[128]`. */
  hidden?: number[];
  /** The default is `relu`. */
  activation?: Activation;
  /** The share of hidden units that each row drops in training. The default is 0. */
  dropout?: number;
  /** Adam's first learning rate. It is lowered when the loss stops falling. The default is 0.003. */
  learningRate?: number;
  /** The default is 0.9. */
  beta1?: number;
  /** The default is 0.999. */
  beta2?: number;
  /** The default is 1e-8. */
  epsilon?: number;
  /** Decoupled, as in AdamW. The default is 0.01. */
  weightDecay?: number;
  /** By default from 32 to 256, by the number of rows. */
  batchSize?: number;
  /** The most passes over the rows. By default 200, or more for a small table. */
  epochs?: number;
  /** Stops after so many epochs without a better loss, and restores the best weights. 0 runs every epoch. */
  patience?: number;
  /** The share of the rows that is held out, to stop on and to report on. By default about a tenth. */
  validation?: number;
  /** A weight by label, where any other has 1. `balanced` gives every class the same weight in all. */
  classWeights?: 'balanced' | Record<string, number>;
  /** The most categories that a text column keeps. The default is 256. */
  maxCategories?: number;
  /** The default is 0. */
  seed?: number;
}

type Unset = 'task' | 'classWeights';

/** With the defaults filled in. It is JSON. */
export type Settings = Required<Omit<TrainSettings, Unset>> & Pick<TrainSettings, Unset>;

const positive = z.number().check(z.gt(0));
const belowOne = z.number().check(z.gte(0), z.lt(1));

export const SETTINGS = {
  task: z.optional(choice('classification', 'regression')),
  hidden: z.optional(z.array(count.check(z.lte(MAX_UNITS))).check(z.maxLength(MAX_LAYERS))),
  activation: z.optional(choice('relu', 'tanh', 'sigmoid')),
  dropout: z.optional(belowOne),
  learningRate: z.optional(positive),
  beta1: z.optional(belowOne),
  beta2: z.optional(belowOne),
  epsilon: z.optional(positive),
  weightDecay: z.optional(z.number().check(z.gte(0))),
  batchSize: z.optional(count.check(z.lte(MAX_BATCH_SIZE))),
  epochs: z.optional(count),
  patience: z.optional(z.int().check(z.gte(0))),
  validation: z.optional(belowOne),
  classWeights: z.optional(z.union([choice('balanced'), z.record(z.string(), positive)])),
  maxCategories: z.optional(count.check(z.lte(MAX_CATEGORIES))),
  seed: z.optional(z.int()),
};

export const checkSettings = (given: unknown): TrainSettings => validOptions(options(SETTINGS), given);

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));

/** Checks what the user gave, and fills in the defaults for a table of so many rows. */
export function settingsOf(given: TrainSettings, rows: number): Settings {
  const set = Object.entries(checkSettings(given)).filter(([, value]) => value !== undefined);
  const batchSize = given.batchSize ?? clamp(2 ** Math.round(Math.log2(rows / 128)), 32, 256);
  // A small table has few steps in an epoch, and so needs more epochs.
  const epochsFor = (steps: number): number => Math.ceil(steps / Math.max(1, Math.ceil(rows / batchSize)));
  return {
    hidden: [128],
    activation: 'relu',
    dropout: 0,
    learningRate: 0.003,
    beta1: 0.9,
    beta2: 0.999,
    epsilon: 1e-8,
    weightDecay: 0.01,
    batchSize,
    epochs: Math.max(200, epochsFor(2000)),
    patience: clamp(epochsFor(1000), 4, 100),
    validation: clamp(clamp(100 / rows, 0.1, 0.2), 0, 50_000 / rows),
    maxCategories: 256,
    seed: 0,
    ...Object.fromEntries(set),
  };
}
