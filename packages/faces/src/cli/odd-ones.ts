import { pairThreshold } from '@inferloom/node/gallery/index';
import type { Result } from '../../../../apps/cli/src/batch';
import { similarity } from '../similarity';
import type { Labelled } from './labelled';

type Photo = Result<Labelled>;

function isOdd(photo: Photo, folder: Photo[]): boolean {
  if (!('face' in photo)) return false;
  const { embedding, space } = photo.face;
  const others = folder.flatMap((each) => (each !== photo && 'face' in each ? each.face : []));
  const least = pairThreshold(space) ?? -1;
  return others.length > 0 && !others.some((other) => similarity(embedding, other.embedding) >= least);
}

/**
 * Holds back to the end each photo that looks like no other of its folder. It may be misfiled, and if it came first, it
 * would take the face, and its owner's own photos would be refused.
 */
export async function* oddOnesLast(photos: AsyncIterable<Photo>): AsyncGenerator<Photo> {
  const odd: Photo[] = [];
  let [folder, name]: [Photo[], string | undefined] = [[], undefined];
  function* release(): Generator<Photo> {
    for (const photo of folder) {
      if (isOdd(photo, folder)) odd.push(photo);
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
  yield* odd;
}
