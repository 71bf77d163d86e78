import type { Image, Model } from '@inferloom/core';
import type { FoundFace } from '../face';

export interface DetectOptions {
  minScore: number;
  maxOverlap: number;
  maxPixels: number;
}

export type Detector = (image: Image, model: Model, options: DetectOptions) => Promise<FoundFace[]>;
