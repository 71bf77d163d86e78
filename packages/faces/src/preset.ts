import type { AnyStep, Image } from '@inferloom/core';
import { type Outputs, pipelineBuilder, type Ref, type Results, type TypedConfig } from '@inferloom/core/builder';
import { checkOptions } from '@inferloom/core/check-options';
import { failure } from '@inferloom/core/errors';
import { LANDMARKER, SFACE, YUNET } from './default-models';
import { addEmbeddingSteps } from './embedding-steps';
import type { FoundFace } from './face';
import type { FaceStep } from './index';
import type { FaceFlow, FacesOptions, GivenModel, ShapingOptions } from './preset-options';
import type { FaceFor, Off } from './result';

export { similarity } from '@inferloom/search/similarity';
export type { FoundFace } from './face';
export type { Expressions, FaceMesh, MeshPoint, Pose } from './mesh/types';
export type { FaceFlow, FacesOptions } from './preset-options';
export type { Face, FollowedFace, TrackedFace } from './result';

type AnyOptions = Omit<FacesOptions, 'embedder'> &
  ShapingOptions<FacesOptions['track'], GivenModel | false, FacesOptions['mesh'], FoundFace, never, Outputs, string>;

const OPTIONS: (keyof AnyOptions)[] = [
  'detector',
  'embedder',
  'minScore',
  'limit',
  'maxPixels',
  'align',
  'embed',
  'embedOn',
  'track',
  'mesh',
  'each',
  'models',
];

type ModelNames<Embedder, Mesh> =
  'detector' | (Embedder extends false ? never : 'embedder') | (Mesh extends Off ? never : 'mesh');
type WithAdded<Face, Added> = [Added] extends [never] ? Face : Face & Results<Added>;

/**
 * Finds the faces in an image, each with its box, landmarks and embedding, best first.
 *
 * @example
 * const pipeline = await createPipeline(faces());
 * const { faces: found } = await pipeline.run({ image }); // [] when there are none
 */
export function faces<
  Track extends FacesOptions['track'] = false,
  Embedder extends GivenModel | false = GivenModel,
  Mesh extends FacesOptions['mesh'] = false,
  Own extends AnyStep = never,
  Added extends Outputs = never,
  Models extends string = never,
>(
  options?: Omit<FacesOptions, 'track' | 'embedder' | 'mesh'> &
    ShapingOptions<Track, Embedder, Mesh, FaceFor<Track, Embedder, Mesh>, Own, Added, Models>,
): NoInfer<
  TypedConfig<
    { image: 'image' },
    { faces: WithAdded<FaceFor<Track, Embedder, Mesh>, Added>[] },
    ModelNames<Embedder, Mesh> | Models
  >
>;
export function faces(options: AnyOptions = {}): TypedConfig {
  checkOptions(options, OPTIONS);
  const { detector = { ...YUNET }, embedder = { ...SFACE }, track, mesh, each, minScore, limit, maxPixels } = options;
  if (each !== undefined && typeof each !== 'function')
    throw failure('invalid-options', '"each" is not a function.', 'Write each: (flow, face, image) => ({ … }).');
  const models: Record<string, GivenModel> = {
    detector,
    ...(embedder !== false && { embedder }),
    ...(mesh && { mesh: mesh === true ? { ...LANDMARKER } : mesh }),
    ...options.models,
  };

  return pipelineBuilder<FaceStep>()({ name: 'faces', inputs: { image: 'image' }, models }, (flow, { image }) => {
    const detect = { model: 'detector', minScore, limit, maxPixels } as const;
    let found: Ref<FoundFace[]> = flow.step('found', 'faces.detect', { with: detect, in: { image } }).faces;
    if (embedder !== false) found = addEmbeddingSteps(flow, image, found, options);
    else if (track) found = flow.step('tracked', 'faces.trackBoxes', { in: { faces: found } }).faces;
    if (!mesh && !each) return { faces: found };
    const describe = (inner: unknown, face: Ref<FoundFace>) => describeFace(inner as FaceFlow, face, image, options);
    return { faces: flow.forEach('described', { of: found, as: 'face' }, describe) };
  });
}

/** A face's fields so far, with its mesh and with the user's own. */
function describeFace(flow: FaceFlow, face: Ref<FoundFace>, image: Ref<Image>, options: AnyOptions): Outputs {
  const { id, box, score, landmarks, embedding, space, quality } = face as Ref<FoundFace> & Outputs;
  const fields: Outputs = {
    ...(options.track && { id }),
    box,
    score,
    landmarks,
    ...(options.embedder !== false && { embedding, space, quality }),
  };
  if (options.mesh) {
    const { mesh, pose, expressions } = flow.step('mesh', 'faces.mesh', {
      with: { model: 'mesh' },
      in: { image, box, landmarks },
    });
    Object.assign(fields, { mesh, pose, expressions });
  }
  if (!options.each) return fields;
  const added = options.each(flow, { ...fields } as never, image);
  const names = Object.keys(added ?? {});
  const taken = names.find((name) => Object.hasOwn(fields, name));
  if (names.length > 0 && !taken) return { ...fields, ...added };
  const reason = taken ? `"each" gives "${taken}", which a face has already.` : '"each" gives nothing by name.';
  throw failure('invalid-options', reason, 'Return { name: value }, with new names.');
}
