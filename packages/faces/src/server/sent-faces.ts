// The faces that a request brings: embeddings, or a photo for one of the server's pipelines.
import { type Fields, failure, fieldsOf, isRecord, quoted } from '@inferloom/core';
import { overLimit } from '@inferloom/runtime/hosting/limits';
import type { Registry, RequestContext, ServedPipeline } from '@inferloom/serving';
import { badRequest, readBody, readInputs } from '@inferloom/serving';
import type { Context } from 'hono';
import type { EmbeddedFace } from '../gallery/embedding';
import { type BoxedFace, facesIn, subjectOf } from '../subject';
import { embeddedFaces } from './match-outputs';

const BODY: Fields = {
  'image?': 'image',
  'faces?': 'json',
  'force?': 'json',
  'thumbnail?': 'string',
  'limit?': 'json',
};

interface Photo {
  faces: BoxedFace[];
  subject(): Promise<BoxedFace>;
}

export interface Sent {
  /** What else the body has. */
  fields: Record<string, unknown>;
  /** Those that were sent, or found in the photo. */
  faces: EmbeddedFace[];
  photo?: Photo;
}

/** The name of the input, if the pipeline turns one image into embedded faces. */
function imageInputOf({ deployment, description: { inputs, outputs } }: ServedPipeline): string | undefined {
  const [image, other] = fieldsOf(inputs).filter(({ kind, optional }) => kind === 'image' || !optional);
  return image?.kind === 'image' && !other && !deployment.offloadOnly && embeddedFaces(outputs)
    ? image.name
    : undefined;
}

/** The pipeline that is asked for, or the only one that suits, or else "faces". */
function pipelineFor(registry: Registry, asked: string | undefined): ServedPipeline {
  const names = [...new Set(registry.list().flatMap((pipeline) => (imageInputOf(pipeline) ? pipeline.name : [])))];
  if (names.length === 0) {
    const remedy = 'Send embeddings, or serve "-c faces" without --offload-only.';
    throw failure('not-found', 'The server has no pipeline that finds and embeds the faces in a photo.', remedy);
  }
  const pipeline = asked ?? (names.length === 1 ? names[0] : names.find((name) => name === 'faces'));
  const found = pipeline === undefined ? undefined : registry.find(pipeline);
  if (found && imageInputOf(found)) return found;
  const reason = found ? `"${found.name}" does not embed the faces in a photo.` : 'Several pipelines embed faces.';
  throw badRequest(reason, `Choose among ${quoted(names)} with ?pipeline=NAME.`);
}

async function runPhoto(request: RequestContext, pipeline: ServedPipeline, image: unknown): Promise<Photo> {
  const input = imageInputOf(request.select(pipeline)) as string;
  const faces = facesIn(await request.runAlone({ [input]: image }));
  const imageSize = () => request.call((worker) => worker.call('imageSize', { input, image }));
  return { faces, subject: () => subjectOf(faces, imageSize) };
}

/** Reads a body in any form that a run takes. */
export async function readSent(c: Context, request: RequestContext, registry: Registry): Promise<Sent> {
  const { limits } = request;
  const type = c.req.header('content-type') ?? '';
  const pipeline = (): ServedPipeline => pipelineFor(registry, c.req.query('pipeline'));
  if (/^image\//i.test(type)) request.select(pipeline()).queue.checkCapacity();
  const body = await readBody(c, request);
  const given = body.length > 0 ? await readInputs(body, type, BODY, limits) : undefined;
  const fields = isRecord(given) ? given : {};
  const faces = fields.faces ?? (fields.embedding ? [fields] : undefined);
  if (faces === undefined && fields.image != null) {
    const photo = await runPhoto(request, pipeline(), fields.image);
    return { fields, faces: photo.faces, photo };
  }
  const remedy = 'Send { faces: [{ embedding, space }] }, or one photo: as the body, or under the name "image".';
  if (!Array.isArray(faces)) throw badRequest('The body has no faces.', remedy);
  if (fields.image != null) throw badRequest('The body has both faces and a photo.', remedy);
  if (faces.length > limits.maxItems) throw overLimit(`There are over ${limits.maxItems} faces.`, '--max-items');
  return { fields, faces };
}

/** The one face that was sent, or the photo's subject and its box. */
export async function oneFace({ faces, photo }: Sent): Promise<{ face: EmbeddedFace; box?: BoxedFace['box'] }> {
  const subject = await photo?.subject();
  if (subject) return { face: subject, box: subject.box };
  if (faces.length === 1) return { face: faces[0] as EmbeddedFace };
  throw badRequest(`The body has ${faces.length} faces.`, 'Send one.');
}
