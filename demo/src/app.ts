import { InferloomError } from 'inferloom';
import type { Gallery } from 'inferloom/gallery';
import { chooseAuto, chosenBackend, showBackend } from './backend';
import { openCamera } from './camera';
import { byId, setText } from './dom';
import { markFile } from './file-picker';
import { openFile } from './files';
import { drawGraph } from './graph';
import { showProgress, startLoading, stopLoading } from './loading';
import { startMeters } from './meters';
import { askName } from './naming';
import type { Marker } from './overlay';
import { markPresent, tell } from './people';
import { chosenPlace, offerServer, showPlacement } from './placement';
import { clearProblem, messageOf, showProblem } from './problem';
import { type FacePipeline, loadPipeline, recognise } from './recognise';
import { readSettings } from './settings';
import { isStill, type Source, SourceError } from './source';
import { showFaces, showNotice, showSource } from './stage';

/** Gives a function that aborts the signal it gave last, and gives a new one. */
function latestOnly(): () => AbortSignal {
  let controller: AbortController | undefined;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/** Holds the pipeline and the source, either of which may be replaced at any time, and runs the one on the other. */
export class App {
  readonly #gallery: Gallery;
  readonly #nextLoad = latestOnly();
  readonly #nextSource = latestOnly();
  readonly #nextWatch = latestOnly();
  #pipeline: FacePipeline | undefined;
  #source: Source | undefined;

  constructor(gallery: Gallery) {
    this.#gallery = gallery;
  }

  async load(): Promise<void> {
    const signal = this.#nextLoad();
    const backend = chosenBackend();
    const old = this.#pipeline;
    this.#setPipeline(undefined);
    clearProblem();
    startLoading();
    try {
      await old?.dispose();
      const { models, mirror, server } = await readSettings();
      offerServer(Boolean(server));
      const pipeline = await loadPipeline(chosenPlace(), {
        models,
        mirror,
        server,
        backend,
        signal,
        onProgress: showProgress,
        onPlacement: showPlacement,
        onRestart: (error) => tell(`The pipeline restarted. ${error.reason}`),
      });
      if (signal.aborted) return await pipeline.dispose();
      this.#setPipeline(pipeline);
      await pipeline.ready;
      if (signal.aborted) return;
      showBackend(pipeline.backend);
    } catch (error) {
      if (signal.aborted) return;
      this.#pipeline?.dispose();
      this.#setPipeline(undefined);
      const isBadChoice = error instanceof InferloomError && error.code === 'backend-unavailable' && backend !== 'auto';
      if (isBadChoice) showProblem('This backend is not available', error, chooseAuto, 'Switch to Auto');
      else showProblem('The models did not load', error, () => this.load());
    }
    stopLoading();
  }

  toggleCamera(): void {
    if (this.#source?.kind === 'camera') {
      this.#clear('The camera is off', 'Choose Start camera to turn it on again.');
      return;
    }
    const signal = this.#clear('Waiting for the camera', 'Allow it if your browser asks.');
    const onEnded = () => this.#clear('The camera stopped', 'Check that it is plugged in, then choose Start camera.');
    this.#show(openCamera(signal, onEnded), signal);
  }

  showFile(file: File): void {
    const signal = this.#clear(`Opening ${file.name}…`, '');
    markFile(file);
    this.#show(openFile(file, signal), signal);
  }

  name(marker: Marker): void {
    if (this.#source) askName(this.#gallery, this.#source, marker);
  }

  #setPipeline(pipeline: FacePipeline | undefined): void {
    this.#pipeline = pipeline;
    showBackend(pipeline?.backend);
    if (pipeline) drawGraph(pipeline);
    showPlacement(pipeline?.placements[0]);
    this.#watch();
  }

  /** Releases the source, and gives the signal for the next. */
  #clear(title: string, text: string): AbortSignal {
    this.#source = undefined;
    this.#watch();
    markFile(undefined);
    showNotice(title, text);
    return this.#nextSource();
  }

  async #show(opening: Promise<Source>, signal: AbortSignal): Promise<void> {
    try {
      const source = await opening;
      if (signal.aborted) return;
      this.#source = source;
      showSource(source);
      for (const change of ['pause', 'play']) source.element.addEventListener(change, () => this.#watch(), { signal });
      this.#watch();
    } catch (error) {
      if (!signal.aborted) this.#clear(error instanceof SourceError ? error.title : 'No picture', messageOf(error));
    }
  }

  async #watch(): Promise<void> {
    const signal = this.#nextWatch();
    const source = this.#source;
    showFaces(undefined);
    markPresent([]);
    if (!this.#pipeline) return;
    clearProblem();
    if (!source) return;
    try {
      await recognise(this.#pipeline, this.#gallery, source, {
        signal,
        onTimings: startMeters(!isStill(source), signal),
        onFaces: (faces) => {
          if (signal.aborted) return;
          showFaces(faces);
          // Under Auto, a model may have moved to the GPU.
          showBackend(this.#pipeline?.backend);
          markPresent(faces);
          // The reason changes more often than the place.
          showPlacement(this.#pipeline?.placements[0]);
        },
        onNamed: ({ name }) => setText(byId('arrivals'), `${name} is here.`),
      });
    } catch (error) {
      if (signal.aborted) return;
      showFaces(undefined);
      markPresent([]);
      showProblem('Recognition stopped', error, () => this.#watch());
    }
  }
}
