// The caller's side of `openClusters`.
import { checkOptions } from '@inferloom/core/check-options';
import { failure, InferloomError, locate } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import type { ArgumentsOf, Caller, ResultOf } from '@inferloom/runtime/calls';
import { Connection, type StartWorker } from '@inferloom/runtime/handle/connection';
import { untilAborted } from '@inferloom/runtime/until-aborted';
import { isId } from '@inferloom/search/index-file';
import { mapFaces, readFace } from '../gallery/embedding';
import { flagsOf } from '../gallery/flags';
import type { AddedFaces, Clusters, FaceId, FaceWithId, OpenClustersOptions } from './api';
import type { FaceRecord } from './groups';
import type { ClusterCalls } from './service';
import { readClusterOptions } from './threshold';

/** A few milliseconds of checking and copying. */
const BATCH = 1000;

function readId<Id>(id: Id, subject: string): Id {
  if (isId(id)) return id;
  throw failure('invalid-input', `${subject} is ${describeValue(id)}.`, 'Give a string or a finite number.');
}

const readFaceIds = (ids: FaceId | readonly FaceId[]): FaceId[] =>
  Array.from(Array.isArray(ids) ? ids : [ids], (id) => readId(id, "A face's id"));

function readRecord(face: FaceWithId, index: number): FaceRecord {
  try {
    const { space, embedding } = readFace(face);
    const file = face.file == null ? undefined : readId(face.file, 'Its "file"');
    return { id: readId(face.id, 'Its "id"'), file, space, embedding, quality: { flags: flagsOf(face).map(String) } };
  } catch (thrown) {
    throw locate(thrown, { key: `faces[${index}]` }, 'invalid-input', 'Check the face.');
  }
}

/** A pipeline starts another worker, but the clusters were in this one. */
function explain(thrown: unknown): never {
  if (thrown instanceof InferloomError && thrown.code !== 'worker-failed') throw thrown;
  if (thrown instanceof InferloomError)
    throw failure('worker-failed', thrown.reason, 'Open the clusters again, with what save() last gave.', thrown.cause);
  throw locate(thrown, {}, 'invalid-input', 'Give plain data.');
}

export async function startClusters(start: StartWorker, given: OpenClustersOptions): Promise<Clusters> {
  const options = readClusterOptions(given, ['saved']);
  const connection = new Connection(start, {});
  const worker = connection as unknown as Caller<ClusterCalls>;
  const close = (): Promise<void> =>
    connection.close(failure('disposed', 'The clusters are closed.', 'Open them again, with what save() gave.'));
  let queue: Promise<unknown> = Promise.resolve();

  function inTurn<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const result = untilAborted(queue, signal).then(work);
    queue = Promise.allSettled([queue, result]).then(() => {});
    return result;
  }

  const call = <Name extends keyof ClusterCalls>(
    name: Name,
    ...argument: ArgumentsOf<ClusterCalls[Name]>
  ): Promise<ResultOf<ClusterCalls[Name]>> => inTurn(() => worker.call(name, ...argument).reply.catch(explain));

  async function add(faces: FaceWithId[], signal?: AbortSignal): Promise<AddedFaces> {
    for (let offset = 0; offset === 0 || offset < faces.length; offset += BATCH) {
      const batch = faces.slice(offset, offset + BATCH).map((face, i) => readRecord(face, offset + i));
      await worker.call('stage', { offset, faces: batch }).reply.catch(explain);
      signal?.throwIfAborted();
    }
    const { reply, cancel } = worker.call('add');
    signal?.addEventListener('abort', cancel);
    // Only the worker knows whether an abort came in time.
    return reply
      .catch((thrown) => (signal?.aborted && connection.isOpen ? Promise.reject(signal.reason) : explain(thrown)))
      .finally(() => signal?.removeEventListener('abort', cancel));
  }

  await call('open', { options, saved: given.saved }).catch((thrown) => close().then(() => Promise.reject(thrown)));
  return {
    async add(faces, settings = {}) {
      checkOptions(settings, ['signal']);
      const copy = mapFaces(faces, (face) => face as FaceWithId);
      return inTurn(() => add(copy, settings.signal), settings.signal);
    },
    list: () => call('list'),
    clusterOf: async (face) => call('clusterOf', readId(face, "The face's id")),
    merge: async (from, into) =>
      call('merge', { from: readId(from, 'The first id'), into: readId(into, 'The second id') }),
    split: async (faces) => call('split', readFaceIds(faces)),
    remove: async (faces) => call('remove', readFaceIds(faces)),
    removePhoto: async (file) => call('removePhoto', readId(file, 'The file')),
    save: () => call('save'),
    close,
  };
}
