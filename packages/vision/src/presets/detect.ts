import type { ModelConfig, ModelSource } from '@inferloom/core';
import type { TypedConfig } from '@inferloom/core/builder';
import type { Detection } from '../boxes/detections';
import { definePreset, type PixelOptions, splitOptions } from './pixels';

export interface TrackedDetection extends Detection {
  /** The same for as long as the object stays in view. */
  id: number;
}

export interface DetectOptions extends PixelOptions {
  /** DETR, SSD or an export from Ultralytics. The default is `facebook/detr-resnet-50`. */
  detector?: ModelSource | ModelConfig;
  /** For `stream`: gives each object an id, which it keeps if it is missed for up to `maxMissed` frames, 30 by default. */
  track?: boolean | { maxMissed?: number };
  /** Leaves out objects that score less. The default is 0.25 for YOLO, and else 0.5. */
  minScore?: number;
  /** Of two boxes whose intersection over union is larger, the weaker goes. The default suits the model. */
  maxOverlap?: number;
  /** Lets a box suppress those of other classes. */
  acrossClasses?: boolean;
  /** Keeps only the best objects. */
  limit?: number;
  /** For a model of free size, the sides that an image is scaled to fit. DETR's are 800 and 1333, and less is faster. */
  edges?: { shortest: number; longest?: number };
  /** Class names, by index, for a model that has none. */
  labels?: string[];
  /** This and the rest are for a file that does not say how its outputs are read. The error names what is needed. */
  format?: 'detr' | 'ssd' | 'v5' | 'v8' | 'nms';
  normalised?: boolean;
  activation?: 'none' | 'softmax' | 'sigmoid';
  order?: 'xyxy' | 'yxyx';
  background?: boolean;
  priors?: { stride: number; sizes: (number | [width: number, height: number])[] }[];
  variances?: [centre: number, size: number];
}

const OPTIONS: (keyof DetectOptions)[] = [
  'detector',
  'track',
  'minScore',
  'maxOverlap',
  'acrossClasses',
  'limit',
  'edges',
  'labels',
  'format',
  'normalised',
  'activation',
  'order',
  'background',
  'priors',
  'variances',
];

const DETR: ModelConfig = {
  source: 'hf:facebook/detr-resnet-50@1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b',
  sha256: '830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81',
};

type DetectConfig<Item> = TypedConfig<{ image: 'image' }, { objects: Item[] }, 'detector'>;

/**
 * Finds the objects in an image, best first, with boxes in its pixels.
 *
 * @example
 * const pipeline = await createPipeline(detect());
 * const { objects } = await pipeline.run({ image }); // [{ box, label: 'bus', score: 0.99, class: 6 }, …]
 */
export function detect(options?: DetectOptions & { track?: false }): DetectConfig<Detection>;
export function detect(options: DetectOptions & { track: true | object }): DetectConfig<TrackedDetection>;
export function detect(options: DetectOptions): DetectConfig<Detection | TrackedDetection>;
export function detect(options: DetectOptions = {}): DetectConfig<unknown> {
  const [preprocessing, { detector = { ...DETR }, track, edges, runOn, ...decoding }] = splitOptions(options, OPTIONS);
  const model = 'detector';
  return definePreset({ name: 'detect', inputs: { image: 'image' }, models: { detector } }, (flow, { image }) => {
    const { tensor, placement } = flow.step('pixels', 'image.toTensor', {
      with: { model, edges, ...preprocessing },
      in: { image },
    });
    const { detections } = flow.step('found', 'boxes.detect', {
      with: { model, ...decoding },
      in: { tensor, placement },
      runOn,
    });
    if (!track) return { objects: detections };
    const tracked = flow.step('tracked', 'boxes.track', { with: track === true ? {} : track, in: { detections } });
    return { objects: tracked.detections };
  });
}
