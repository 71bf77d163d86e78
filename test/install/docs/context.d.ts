// What the manual's short examples take as given.
import type * as Inferloom from 'inferloom';
import type * as Faces from 'inferloom/faces';
import type * as Galleries from 'inferloom/gallery';
import type * as Vision from 'inferloom/vision';

declare global {
  const createPipeline: typeof Inferloom.createPipeline;
  const faces: typeof Faces.faces;
  const classify: typeof Vision.classify;
  const Matcher: typeof Galleries.Matcher;
  const nameFaces: typeof Galleries.nameFaces;
  const serverGallery: typeof Galleries.serverGallery;

  const pipeline: Inferloom.Pipeline<{ image: Inferloom.ImageInput }, { faces: Faces.TrackedFace[] }>;
  const models: { model: Inferloom.Model };
  const tensor: Inferloom.Tensor;
  const face: Faces.Face;
  const rows: Galleries.MatcherRow<number>[];
  const image: Blob;
  const photo: Blob;
  const portrait: Blob;
  const party: Blob;
  const camera: MediaStream;
  const token: string;
  function draw(faces: Faces.TrackedFace[]): void;
  function onProgress(progress: Inferloom.Progress): void;
  function hideProgress(): void;
  function showError(error: unknown): void;
}
