import {
  deferredGroupsOf,
  failure,
  InferloomError,
  type LoadedModel,
  type LoadedPlan,
  loadPlan,
  modelsRunBy,
  needsServer,
  offloadedOf,
  type Plan,
  type PlanNode,
  type PlannedModel,
  type Session,
  type StepNode,
  stepsOf,
} from '@inferloom/core';
import type { Offloader } from '../offload/offloader';
import type { LoadRequest, Notice, PlacementNotice } from '../protocol';
import type { Gpu } from './devices';
import { Models } from './models';
import { ownModels } from './own-models';
import type { Platform } from './platform';
import type { Prepared } from './prepare';

export interface Listeners {
  post(notice: Notice): void;
  askToken(): Promise<string>;
  onOpen(session: Session): Promise<void>;
}

export interface Loading {
  loaded: LoadedPlan;
  models: Models;
  gpu?: Gpu;
  /** After an early start, until `finish` has succeeded. */
  isLoading: boolean;
  /** Loads what an early start left. After a failure, it tries again. */
  finish(): Promise<void>;
}

/** Loads what this worker runs from the start. The steps that it leaves to a server load if they ever have to run here. */
export async function startLoading(
  request: LoadRequest,
  prepared: Prepared,
  platform: Platform,
  { post, onOpen }: Listeners,
): Promise<Loading> {
  const { plan, settings } = prepared;
  const { hosting, deferredOnly, gpuFailure } = request;
  // The second worker takes one thread, and so leaves the others to the frames.
  const own = { ...prepared, settings: { ...settings, gpuFailure, threads: deferredOnly ? 1 : settings.threads } };
  const models = new Models(own, platform, (progress) => post({ notice: 'progress', progress }));
  const scope = { nodes: deferredOnly ? deferredGroupsOf(plan) : hosting?.offloadOnly ? markedOf(plan) : plan.nodes };
  const { offload, remote } = hosting
    ? { remote: [] }
    : await placeParts(prepared, scope.nodes, models, platform, post);
  const elsewhere = new Set(stepsOf({ nodes: remote }));
  const steps = stepsOf(scope).filter((step) => !elsewhere.has(step));
  const compared = new Set(
    stepsOf({ nodes: [...(offload?.parts ?? [])] }).flatMap((step) => Object.values(step.models)),
  );

  let loading: Loading | undefined;
  const openGpu = async (): Promise<void> => {
    if (loading) loading.gpu = models.onGpu.size > 0 ? await platform.openGpu?.([...models.onGpu.values()]) : undefined;
  };
  async function announce(): Promise<void> {
    await openGpu();
    if (loading && !deferredOnly) post({ notice: 'backend', backend: models.backend });
  }
  models.onMove = (session) => void onOpen(session).then(announce);
  async function openModel(name: string, model: PlannedModel, signal: AbortSignal): Promise<LoadedModel> {
    const opened = await models.open(name, model, signal, hosting !== undefined || compared.has(name));
    try {
      await offload?.models.adopt(opened);
      await onOpen(opened);
    } catch (thrown) {
      await opened.dispose();
      throw thrown;
    }
    await announce();
    return opened;
  }
  const evictAndThrow = async (thrown: unknown): Promise<never> => {
    if (thrown instanceof InferloomError) await models.evictFailedModels(thrown);
    throw thrown;
  };

  const first = settings.early && !deferredOnly ? neededByFrames(plan, steps) : steps;
  const options = { openModel, offload, nextTask: platform.nextTask, acrossRuns: hosting?.maxBatch };
  const loaded = await loadPlan(plan, options, first).catch(evictAndThrow);
  const finish = async (): Promise<void> => {
    await loaded.load(steps).catch(evictAndThrow);
    (loading as Loading).isLoading = false;
  };
  loading = { loaded, models, isLoading: first.length < steps.length, finish };
  await openGpu();
  return loading;
}

function markedOf(plan: Plan): PlanNode[] {
  const marked = offloadedOf(plan);
  if (marked.length > 0) return marked;
  throw failure('invalid-options', 'No step is marked for the server.', 'Give one "runOn: server", or serve it whole.');
}

/** The steps that need no model but those that a frame runs. */
function neededByFrames(plan: Plan, steps: StepNode[]): StepNode[] {
  const deferred = new Set(stepsOf({ nodes: deferredGroupsOf(plan) }));
  const models = new Set(modelsRunBy(steps.filter((step) => !deferred.has(step))));
  return steps.filter((step) => Object.values(step.models).every((name) => models.has(name)));
}

/** Connects to the server, if one is named and a step may go there. `remote` is what does not start on this device. */
async function placeParts(
  prepared: Prepared,
  nodes: PlanNode[],
  models: Models,
  platform: Platform,
  post: Listeners['post'],
): Promise<{ offload?: Offloader; remote: PlanNode[] }> {
  const [{ plan }, { server }] = [prepared, prepared.settings];
  const postPlacement = (notice: PlacementNotice): void => post({ notice: 'placement', ...notice });
  const all = offloadedOf(plan);
  if (!server) {
    for (const node of all) {
      const { runOn, where } = node;
      postPlacement({ placement: { step: where.step, on: 'local', reason: 'No server is named.' } });
      if (runOn === 'auto') continue;
      const override = needsServer(node) ? '' : `, or override it with "runOn" (--run-on ${where.step}=local)`;
      const remedy = `Give the "server" option (--server)${override}.`;
      throw new InferloomError('invalid-options', { reason: 'It runs on a server, and none is named.', remedy, where });
    }
    return { remote: [] };
  }
  const parts = offloadedOf({ nodes });
  if (parts.length === 0) return { remote: all };
  const own = ownModels(prepared, models.store, platform.store);
  const counted = { ...server, onSend: (bytes: number) => post({ notice: 'send', bytes }) };
  const offload = new (await import('../offload/offloader')).Offloader(plan, parts, counted, own, postPlacement);
  const local = await offload.start();
  return { offload, remote: all.filter((node) => !local.includes(node)) };
}
