import type { ModelConfig, ModelSource } from '@inferloom/core';
import { pipelineBuilder, type Ref, type TypedConfig } from '@inferloom/core/builder';
import { failure } from '@inferloom/core/errors';
import type { FoundFace } from './face';
import type { FaceStep } from './index';
import type { Quality } from './steps/assess';

export interface Face extends FoundFace {
  /** Of unit length. Compare two from the same embedder with `similarity`. */
  embedding: Float32Array;
  /** Names the embedder and its settings. Embeddings of different spaces cannot be compared. */
  space: string;
  /** A gallery refuses to enrol a face that has flags. */
  quality: Quality;
}

export interface FacesOptions {
  /** YuNet (the default) or BlazeFace. */
  detector?: ModelSource | ModelConfig;
  /** SFace (the default), face-api.js's recogniser, or any other with `align` and `embed` to describe it. */
  embedder?: ModelSource | ModelConfig;
  /** Leaves out faces that score less. The default is 0.6. */
  minScore?: number;
  /** Keeps only the best faces. */
  limit?: number;
  /** A larger picture is halved until it fits: fewer is faster, more finds smaller faces. The default is 4.2 million. */
  maxPixels?: number;
  align?: { size?: number | number[]; template?: number[][] };
  embed?: { colour?: 'rgb' | 'bgr' | 'grey'; mean?: number | number[]; scale?: number | number[]; normalise?: boolean };
}

const YUNET: ModelConfig = {
  source: 'hf:opencv/face_detection_yunet@3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/face_detection_yunet_2023mar.onnx',
  sha256: '8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4',
};

const SFACE: ModelConfig = {
  source:
    'hf:opencv/face_recognition_sface@3d7082438a6e4551e840c9b2bb60b71e8da4b524/face_recognition_sface_2021dec.onnx',
  sha256: '0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79',
};

/**
 * Finds the faces in a picture, each with its box, landmarks and embedding, best first.
 *
 * @example
 * const pipeline = await createPipeline(faces());
 * const { faces: found } = await pipeline.run({ image }); // [] when there are none
 */
export function faces(options: FacesOptions = {}): TypedConfig<{ image: 'image' }, { faces: Face[] }> {
  const { detector = { ...YUNET }, embedder = { ...SFACE }, align, embed, ...detect } = options;
  return pipelineBuilder<FaceStep>()(
    { name: 'faces', inputs: { image: 'image' }, models: { detector, embedder } },
    (flow, { image }) => {
      const found = flow.step('found', 'faces.detect', { with: { model: 'detector', ...detect }, in: { image } });
      const people = flow.forEach('people', { of: found.faces, as: 'face' }, (each, { box, score, landmarks }) => {
        const crop = each.step('crop', 'faces.align', {
          with: { model: 'embedder', ...align },
          in: { image, landmarks },
        });
        const vector = each.step('vector', 'faces.embed', {
          with: { model: 'embedder', ...embed },
          in: { image: crop.image },
        });
        const view = each.step('view', 'faces.assess', { in: { image: crop.image, box, landmarks } });
        // A kind cannot name the flags, so the step declares them as strings.
        return {
          box,
          score,
          landmarks,
          embedding: vector.embedding,
          space: vector.space,
          quality: view.quality as Ref<Quality>,
        };
      });
      return { faces: people };
    },
  );
}

/** The cosine of two embeddings, from −1 to 1. What counts as the same person depends on the embedder. */
export function similarity(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) {
    const reason = `One embedding has ${a.length} numbers and the other ${b.length}.`;
    throw failure('invalid-input', reason, 'Compare embeddings from the same model.');
  }
  const dot = (u: ArrayLike<number>, v: ArrayLike<number>): number => {
    let sum = 0;
    for (let i = 0; i < u.length; i++) sum += (u[i] as number) * (v[i] as number);
    return sum;
  };
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}
