import type { Image, Model, StreamContext } from '@inferloom/core';
import type { FoundFace } from '../face';

export interface DetectOptions {
  minScore: number;
  maxOverlap: number;
  maxPixels: number;
}

export type Detector = (
  image: Image,
  model: Model,
  options: DetectOptions,
  stream?: StreamContext,
) => Promise<FoundFace[]>;

/** One run of the model on an image of any size. Gives the faces that score at least so much, best first. */
export type Scan = (image: Image, minScore: number, maxOverlap?: number) => Promise<FoundFace[]>;
