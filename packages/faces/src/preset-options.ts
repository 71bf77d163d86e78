import type { AnyStep, Image, ModelConfig, ModelSource, RunOn } from '@inferloom/core';
import type { Flow, Ref } from '@inferloom/core/builder';
import type { TensorStep } from '@inferloom/tensors/index';
import type { VisionStep } from '@inferloom/vision/index';
import type { FaceStep } from './index';

export type GivenModel = ModelSource | ModelConfig;

export interface FacesOptions {
  /** For `stream`: gives each face an id, and embeds it only when it appears or is seen better. */
  track?: boolean | { threshold?: number };
  /** YuNet (the default), SCRFD or BlazeFace. */
  detector?: GivenModel;
  /** SFace (the default), face-api.js's recogniser, or any other with `align` and `embed` to describe it. */
  embedder?: GivenModel;
  /** Where the embedder runs. With `server`, only the aligned crops leave the device. */
  embedOn?: RunOn;
  /** Adds each face's `mesh`, `pose` and `expressions`. In place of `true`, name your copy of `face_landmarker.task`. */
  mesh?: boolean | GivenModel;
  /** Leaves out faces that score less. The default is 0.6, and 0.5 for SCRFD. */
  minScore?: number;
  /** Keeps only the best faces. */
  limit?: number;
  /** A larger image is halved until it fits: fewer is faster, more finds smaller faces. The default is 4.2 million. */
  maxPixels?: number;
  align?: { size?: number | number[]; template?: number[][] };
  embed?: { colour?: 'rgb' | 'bgr' | 'grey'; mean?: number | number[]; scale?: number | number[]; normalise?: boolean };
}

/** What `each` adds steps with. To use your own, write its parameter as `flow: FaceFlow<typeof myStep>`. */
export type FaceFlow<Own extends AnyStep = never> = Flow<FaceStep | VisionStep | TensorStep | Own>;

/** The options that decide the type of a face. */
export interface ShapingOptions<Track, Embedder, Mesh, Face, Own extends AnyStep, Added, Models extends string> {
  track?: Track;
  /** With `false`, faces have no `embedding`, `space` or `quality`, and no embedder is downloaded. */
  embedder?: Embedder;
  mesh?: Mesh;
  /** Adds steps for each face, on every frame of a stream. What it returns is added to the face, by name. */
  each?(flow: FaceFlow<Own>, face: Ref<Face>, image: Ref<Image>): Added;
  /** The models that the steps of `each` name. */
  models?: Record<Models, GivenModel>;
}
