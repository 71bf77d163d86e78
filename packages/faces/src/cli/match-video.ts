import type { VideoResults } from '@inferloom/command/pack';
import { nameFaces } from '../gallery/name-faces';
import type { Identifier } from '../gallery/named-track';
import type { TrackedFace } from '../preset';

type Outputs = Record<string, unknown>;

const trackedFacesIn = ({ faces }: Outputs): TrackedFace[] =>
  Array.isArray(faces) && faces.every((face) => face?.id !== undefined) ? faces : [];

/** Tracked faces are named once their views agree. Others go to `matchPicture`, frame by frame. */
export async function* matchVideo(
  results: VideoResults,
  gallery: Identifier,
  matchPicture: (outputs: Outputs) => Outputs | Promise<Outputs>,
): VideoResults {
  async function* tracked() {
    for await (const result of results) yield { result, time: result.time, faces: trackedFacesIn(result.outputs) };
  }
  for await (const { result, faces } of nameFaces(tracked(), gallery)) {
    const named = faces.map(({ views: _, isPending: __, ...face }) => face);
    const outputs = named.length > 0 ? { ...result.outputs, faces: named } : await matchPicture(result.outputs);
    yield { ...result, outputs };
  }
}
