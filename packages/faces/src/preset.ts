import type { Image, ModelConfig, ModelSource, RunOn } from '@inferloom/core';
import { type Flow, pipelineBuilder, type Ref, type TypedConfig } from '@inferloom/core/builder';
import { checkOptions } from '@inferloom/core/check-options';
import type { FoundFace } from './face';
import type { FaceStep } from './index';
import { SFACE_8_BIT, SFACE_FLOAT } from './sface';
import type { Quality } from './steps/assess';

export { MESH_CONTOURS } from '@inferloom/formats/tflite/face-landmarker/contours';
export { similarity } from '@inferloom/search/similarity';
export type { Expressions, FaceMesh, MeshPoint, Pose } from './mesh/types';

export interface Face extends FoundFace {
  /** Of unit length. Compare two from the same embedder with `similarity`. */
  embedding: Float32Array;
  /** Names the embedder and its settings. Embeddings of different spaces cannot be compared. */
  space: string;
  /** A gallery refuses to enrol a face that has flags. */
  quality: Quality;
}

/** A face in a stream. Most frames bring no new embedding, and then those three fields are null. */
export interface TrackedFace extends FoundFace {
  /** The same for as long as the person stays in view. Null for a few frames, while they may be someone who has just gone. */
  id: number | null;
  embedding: Float32Array | null;
  space: string | null;
  quality: Quality | null;
}

export interface FacesOptions {
  /** For `stream`: gives each face an id, and embeds it only when it appears or is seen better. */
  track?: boolean | { threshold?: number };
  /** YuNet (the default) or BlazeFace. */
  detector?: ModelSource | ModelConfig;
  /** SFace (the default), face-api.js's recogniser, or any other with `align` and `embed` to describe it. */
  embedder?: ModelSource | ModelConfig;
  /** Where the embedder runs. With `server`, only the aligned crops leave the device. */
  embedOn?: RunOn;
  /** Leaves out faces that score less. The default is 0.6. */
  minScore?: number;
  /** Keeps only the best faces. */
  limit?: number;
  /** A larger image is halved until it fits: fewer is faster, more finds smaller faces. The default is 4.2 million. */
  maxPixels?: number;
  align?: { size?: number | number[]; template?: number[][] };
  embed?: { colour?: 'rgb' | 'bgr' | 'grey'; mean?: number | number[]; scale?: number | number[]; normalise?: boolean };
}

const OPTIONS: (keyof FacesOptions)[] = [
  'detector',
  'embedder',
  'minScore',
  'limit',
  'maxPixels',
  'align',
  'embed',
  'embedOn',
  'track',
];

const YUNET: ModelConfig = {
  source: 'hf:opencv/face_detection_yunet@3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/face_detection_yunet_2023mar.onnx',
  sha256: '8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4',
};

const SFACE: ModelConfig = {
  source:
    'hf:opencv/face_recognition_sface@3d7082438a6e4551e840c9b2bb60b71e8da4b524/face_recognition_sface_2021dec_int8bq.onnx',
  sha256: SFACE_8_BIT,
  quantisedFrom: SFACE_FLOAT,
};

type FacesConfig<F> = TypedConfig<{ image: 'image' }, { faces: F[] }>;

/**
 * Finds the faces in an image, each with its box, landmarks and embedding, best first.
 *
 * @example
 * const pipeline = await createPipeline(faces());
 * const { faces: found } = await pipeline.run({ image }); // [] when there are none
 */
export function faces(options?: FacesOptions & { track?: false }): FacesConfig<Face>;
export function faces(options: FacesOptions & { track: true | object }): FacesConfig<TrackedFace>;
export function faces(options: FacesOptions): FacesConfig<Face | TrackedFace>;
export function faces(options: FacesOptions = {}): FacesConfig<unknown> {
  checkOptions(options, OPTIONS);
  const { detector = { ...YUNET }, embedder = { ...SFACE }, align, embed, embedOn, track, ...detect } = options;

  const cropOf = (flow: Flow<FaceStep>, image: Ref<Image>, { landmarks }: Ref<FoundFace>, when?: Ref<boolean>) =>
    flow.step('crop', 'faces.align', { with: { model: 'embedder', ...align }, in: { image, landmarks }, when }).image;
  const viewOf = (flow: Flow<FaceStep>, image: Ref<Image, boolean>, { box, score, landmarks }: Ref<FoundFace>) => {
    const { embedding, space } = flow.step('vector', 'faces.embed', {
      with: { model: 'embedder', ...embed },
      in: { image },
      runOn: embedOn,
    });
    return {
      embedding,
      space,
      quality: flow.step('view', 'faces.assess', { in: { image, box, score, landmarks } }).quality,
    };
  };

  const header = { name: 'faces', inputs: { image: 'image' }, models: { detector, embedder } } as const;
  return pipelineBuilder<FaceStep>()(header, (flow, { image }) => {
    const found = flow.step('found', 'faces.detect', { with: { model: 'detector', ...detect }, in: { image } });
    if (!track) {
      const people = flow.forEach('people', { of: found.faces, as: 'face' }, (each, face) => {
        const { box, score, landmarks } = face;
        return { box, score, landmarks, ...viewOf(each, cropOf(each, image, face), face) };
      });
      return { faces: people };
    }
    const tracked = flow.step('tracked', 'faces.track', { in: { image, faces: found.faces } });
    const people = flow.forEach('people', { of: tracked.faces, as: 'face' }, (each, face) => {
      const { box, score, landmarks, segment, due } = face;
      const crop = cropOf(each, image, face, due);
      const { embedding, space, quality } = each.defer('later', { key: segment, when: due }, (later) =>
        viewOf(later, crop, face),
      );
      return { box, score, landmarks, segment, embedding, space, quality };
    });
    return {
      faces: flow.step('followed', 'faces.follow', {
        with: track === true ? {} : track,
        in: { faces: people as never },
      }).faces,
    };
  });
}
