// Keeps a pipeline that suits the switches. The one that is running goes on until the next is ready to take over.
import { InferloomError, type PipelineOptions, type RunOn } from 'inferloom';
import { VisitorError } from './advice';
import { chooseAuto, chosenBackend } from './backend';
import { latestOnly } from './latest-only';
import { wantsLiveness } from './liveness';
import { showProgress, startLoading, stopLoading } from './loading';
import { countSent } from './meters';
import { tell } from './news';
import { chosenPlace, offerServer } from './placement';
import { showProblem } from './problem';
import { type FacePipeline, loadPipeline } from './recognise';
import { readSettings } from './settings';

interface Choices {
  backend: PipelineOptions['backend'];
  place: RunOn;
  hasMesh: boolean;
}

export interface Loaded extends Choices {
  pipeline: FacePipeline;
  /** Its embedder has loaded too. */
  isReady?: boolean;
}

/** The token is asked for before each request. To refuse it is an outage: nothing is sent, and the device does the work. */
function whileAllowed(server: PipelineOptions['server'], place: RunOn): PipelineOptions['server'] {
  if (!server || place === 'local') return server;
  function token(): string {
    if (chosenPlace() !== 'local') return (server?.token as string | undefined) ?? '';
    throw new InferloomError('server-unavailable', { reason: 'This device was chosen.', remedy: 'Choose Server.' });
  }
  return { ...server, token };
}

async function create({ backend, place, hasMesh }: Choices, signal: AbortSignal): Promise<FacePipeline> {
  const { models, mesh, mirror, server } = await readSettings();
  offerServer(Boolean(server));
  return loadPipeline(place, hasMesh, {
    models: { ...models, ...(hasMesh && mesh && { mesh }) },
    mirror,
    server: whileAllowed(server, place),
    backend,
    signal,
    onProgress: showProgress,
    onSend: countSent,
    onRestart: () => tell('Recognition was interrupted, and has started again.'),
  });
}

export class Loader {
  current: Loaded | undefined;
  isLoading = false;
  readonly #onChange: () => void;
  readonly #nextLoad = latestOnly();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  async load(): Promise<void> {
    const signal = this.#nextLoad();
    const choices = { backend: chosenBackend(), place: chosenPlace(), hasMesh: wantsLiveness() };
    if (!this.current?.isReady) this.#use(undefined);
    const { backend, place, hasMesh } = this.current ?? {};
    // A switch that is put back needs nothing new.
    this.isLoading = backend !== choices.backend || place !== choices.place || hasMesh !== choices.hasMesh;
    if (!this.isLoading) return stopLoading();
    startLoading();
    let next: Loaded | undefined;
    try {
      next = { ...choices, pipeline: await create(choices, signal) };
      signal.throwIfAborted();
      const { pipeline } = next;
      signal.addEventListener('abort', () => this.current !== next && pipeline.dispose());
      // With nothing running, boxes can be shown while the embedder loads.
      if (!this.current) this.#use(next);
      await pipeline.ready;
      signal.throwIfAborted();
      next.isReady = true;
      this.#use(next);
    } catch (error) {
      next?.pipeline.dispose();
      if (signal.aborted) return;
      if (this.current === next) this.#use(undefined);
      this.#report(error, choices, signal);
    }
    this.isLoading = false;
    stopLoading();
    this.#onChange();
  }

  #use(next: Loaded | undefined): void {
    const old = this.current;
    if (next === old) return;
    this.current = next;
    this.#onChange();
    old?.pipeline.dispose();
  }

  #report(error: unknown, { backend, place, hasMesh }: Choices, signal: AbortSignal): void {
    const { current } = this;
    // The pipeline that is running has been cut off from the server, which is all that was asked.
    if (place === 'local' && current && current.backend === backend && current.hasMesh === hasMesh) return;
    const isNewBackend = backend !== 'auto' && backend !== current?.backend;
    if (isNewBackend && error instanceof InferloomError && error.code === 'backend-unavailable') {
      const advice = new VisitorError('This browser or device cannot run it. Auto finds one that works.', {
        cause: error,
      });
      showProblem('This backend is not available', advice, { retry: chooseAuto, label: 'Switch to Auto', signal });
      return;
    }
    const what = hasMesh && current?.hasMesh === false ? 'The liveness check' : 'The models';
    showProblem(`${what} did not load`, error, { retry: () => this.load(), signal });
  }
}
