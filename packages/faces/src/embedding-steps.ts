// The part of the preset that gives faces their embeddings and ids.
import type { Image } from '@inferloom/core';
import type { Flow, Ref } from '@inferloom/core/builder';
import type { FoundFace } from './face';
import type { FaceStep } from './index';
import type { FacesOptions } from './preset-options';

type Options = Pick<FacesOptions, 'align' | 'embed' | 'embedOn' | 'track'>;

export function addEmbeddingSteps(
  flow: Flow<FaceStep>,
  image: Ref<Image>,
  found: Ref<FoundFace[]>,
  { align, embed, embedOn, track }: Options,
): Ref<FoundFace[]> {
  const cropOf = (each: Flow<FaceStep>, { landmarks }: Ref<FoundFace>, when?: Ref<boolean>) =>
    each.step('crop', 'faces.align', { with: { model: 'embedder', ...align }, in: { image, landmarks }, when }).image;
  const viewOf = (each: Flow<FaceStep>, crop: Ref<Image, boolean>, { box, score, landmarks }: Ref<FoundFace>) => {
    const { embedding, space } = each.step('vector', 'faces.embed', {
      with: { model: 'embedder', ...embed },
      in: { image: crop },
      runOn: embedOn,
    });
    const { quality } = each.step('view', 'faces.assess', { in: { image: crop, box, score, landmarks } });
    return { embedding, space, quality };
  };

  if (!track) {
    return flow.forEach('people', { of: found, as: 'face' }, (each, face) => {
      const { box, score, landmarks } = face;
      return { box, score, landmarks, ...viewOf(each, cropOf(each, face), face) };
    });
  }
  const tracked = flow.step('tracked', 'faces.track', { in: { image, faces: found } });
  const people = flow.forEach('people', { of: tracked.faces, as: 'face' }, (each, face) => {
    const { box, score, landmarks, segment, due } = face;
    const crop = cropOf(each, face, due);
    const { embedding, space, quality } = each.defer('later', { key: segment, when: due }, (later) =>
      viewOf(later, crop, face),
    );
    return { box, score, landmarks, segment, embedding, space, quality };
  });
  return flow.step('followed', 'faces.follow', { with: track === true ? {} : track, in: { faces: people as never } })
    .faces;
}
