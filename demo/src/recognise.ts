// Everything that the demo asks of inferloom to put names to faces.
import { createPipeline, type PipelineOptions, type RunOn, type RunOptions } from 'inferloom';
import { type Face, faces } from 'inferloom/faces';
import { type EmbeddedFace, type Gallery, type Match, nameFaces } from 'inferloom/gallery';
import { faceCrop, type LivenessFace } from 'inferloom/liveness';
import { isStill, type Source } from './source';

export interface SeenFace {
  /** `null` while a face that came back is checked. */
  id: number | null;
  box: Face['box'];
  match: Match | null;
  /** What can be enrolled. Empty until the face has been embedded. */
  views: readonly EmbeddedFace[];
  /** It has too few views yet to be called either known or a stranger. */
  isChecking: boolean;
}

/** How many views of a live face must give the same name. */
const AGREE = 3;

export type FacePipeline = Awaited<ReturnType<typeof loadPipeline>>;

/** Resolves once faces can be found. The embedder may come later: see the pipeline's `ready`. */
export function loadPipeline(embedOn: RunOn, mesh: boolean, { server, ...options }: PipelineOptions) {
  // The liveness check needs each face's mesh and crop.
  return createPipeline(faces({ track: true, embedOn, mesh, each: mesh ? faceCrop : undefined }), {
    ...options,
    early: true,
    server: server && { fallback: 'local', ...server },
  });
}

interface Watcher extends Required<Pick<RunOptions, 'signal' | 'onTimings'>> {
  onFaces(faces: SeenFace[]): void;
  onNamed(match: Match): void;
  /** The faces of each moving frame, from a pipeline that has the mesh. */
  onMeshes(faces: LivenessFace[]): void;
}

/** Reports the faces of each frame, or a still's after each change to the gallery, until the signal aborts. */
export async function recognise(
  pipeline: FacePipeline,
  gallery: Gallery,
  source: Source,
  { signal, onTimings, onFaces, onNamed, onMeshes }: Watcher,
): Promise<void> {
  if (source.kind !== 'photo' && !isStill(source)) {
    const video = source.kind === 'animation' ? source.playback.frames(signal) : source.element;
    const frames = pipeline.stream(video, { signal, onTimings });
    for await (const frame of nameFaces(frames, gallery, { agree: AGREE, onNamed })) {
      onFaces(frame.faces.map((face) => ({ ...face, isChecking: !face.match && face.views.length < AGREE })));
      onMeshes(frame.faces.filter((face): face is typeof face & LivenessFace => 'mesh' in face));
    }
    return;
  }

  const image = source.kind === 'photo' ? source.file : source.element;
  const { faces: found } = await pipeline.run({ image }, { signal, onTimings });
  const embedded = found.flatMap(({ box, embedding, space, quality }) =>
    embedding && space && quality ? { box, embedding, space, quality } : [],
  );
  while (!signal.aborted) {
    const matches = gallery.identifyAll(embedded);
    onFaces(
      embedded.map(({ box, ...view }, id) => ({
        id,
        box,
        views: [view],
        match: matches[id] ?? null,
        isChecking: false,
      })),
    );
    await nextChange(gallery, signal);
  }
}

function nextChange(gallery: Gallery, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const stopWatching = gallery.onChange(wake);
    signal.addEventListener('abort', wake);
    function wake(): void {
      stopWatching();
      signal.removeEventListener('abort', wake);
      resolve();
    }
  });
}
