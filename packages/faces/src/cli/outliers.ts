import type { Result } from '@inferloom/command/batch';
import { similarity } from '@inferloom/search/similarity';
import { pairThreshold } from '../gallery/thresholds';
import type { Labelled } from './labelled';

type Photo = Result<Labelled>;

function isOutlier(photo: Photo, folder: Photo[]): boolean {
  if (!('face' in photo)) return false;
  const { embedding, space } = photo.face;
  const others = folder.flatMap((each) => (each !== photo && 'face' in each ? each.face : []));
  const threshold = pairThreshold(space) ?? -1;
  return others.length > 0 && !others.some((other) => similarity(embedding, other.embedding) >= threshold);
}

/**
 * Delays each photo that matches no other in its folder until the end. It may be misfiled: enrolled first, it would
 * give its face to the wrong person, and the right person's photos would be refused as `face-taken`.
 */
export async function* outliersLast(photos: AsyncIterable<Photo>): AsyncGenerator<Photo> {
  const outliers: Photo[] = [];
  let [folder, name]: [Photo[], string | undefined] = [[], undefined];
  function* release(): Generator<Photo> {
    for (const photo of folder) {
      if (isOutlier(photo, folder)) outliers.push(photo);
      else yield photo;
    }
    folder = [];
  }
  for await (const photo of photos) {
    if ('face' in photo && photo.name !== name) {
      yield* release();
      name = photo.name;
    }
    folder.push(photo);
  }
  yield* release();
  yield* outliers;
}
