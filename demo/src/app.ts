import type { Gallery } from 'inferloom/gallery';
import { messageOf } from './advice';
import { showBackend } from './backend';
import { openCamera } from './camera';
import { byId, setText } from './dom';
import { markFile } from './file-picker';
import { openFile } from './files';
import { drawGraph } from './graph';
import { latestOnly } from './latest-only';
import { showNoCheck, startCheck } from './liveness';
import { type Loaded, Loader } from './loader';
import { startMeters } from './meters';
import { markPresent } from './people';
import { showPlacement } from './placement';
import { isJumping } from './player';
import { showProblem } from './problem';
import { recognise } from './recognise';
import { isStill, type Source, SourceError } from './source';
import { revealStage, showFaces, showNotice, showSource } from './stage';

/** Holds the pipeline and the source, either of which may be replaced at any time, and runs the one on the other. */
export class App {
  source: Source | undefined;
  readonly #gallery: Gallery;
  readonly #loader = new Loader(() => this.#showPipeline());
  readonly #nextSource = latestOnly();
  readonly #nextWatch = latestOnly();
  #watched: Loaded | undefined;
  #check: ReturnType<typeof startCheck> | undefined;

  constructor(gallery: Gallery) {
    this.#gallery = gallery;
  }

  /** Follows the switches. */
  load(): void {
    this.#loader.load();
    this.#showPipeline();
  }

  toggleCamera(): void {
    if (this.source?.kind === 'camera') {
      this.#clear('The camera is off', 'Choose Start camera to turn it on again.');
      return;
    }
    const signal = this.#clear('Waiting for the camera', 'Allow it if your browser asks.');
    this.#show(openCamera(signal, this.#fail), signal);
  }

  showFile(file: File): void {
    const signal = this.#clear(`Opening ${file.name}…`, '');
    markFile(file);
    revealStage();
    this.#show(openFile(file, signal, this.#fail), signal);
  }

  /** Starts afresh on the picture as it is now. */
  async watch(): Promise<void> {
    const signal = this.#nextWatch();
    const [source, pipeline] = [this.source, this.#watched?.pipeline];
    showFaces(undefined);
    markPresent([]);
    this.#check = this.#watched?.hasMesh && source && !isStill(source) ? startCheck(this.#gallery) : undefined;
    this.#explainCheck();
    if (!pipeline || !source || isJumping()) return;
    try {
      await recognise(pipeline, this.#gallery, source, {
        signal,
        onTimings: startMeters(!isStill(source), signal),
        onFaces: (faces) => {
          if (signal.aborted) return;
          showFaces(faces);
          markPresent(faces);
          // Under Auto, a model may have moved to the GPU, or the embedder to the server.
          showBackend(pipeline.backend);
          showPlacement(pipeline);
        },
        onMeshes: (faces) => signal.aborted || this.#check?.(faces),
        onNamed: ({ name }) => setText(byId('arrivals'), `${name} is here.`),
      });
    } catch (error) {
      if (signal.aborted) return;
      showFaces(undefined);
      markPresent([]);
      showProblem('Recognition stopped', error, { retry: () => this.watch(), signal });
    }
  }

  #showPipeline(): void {
    const { current } = this.#loader;
    if (current !== this.#watched) {
      this.#watched = current;
      if (current) drawGraph(current.pipeline);
      this.watch();
    } else this.#explainCheck();
    showBackend(current?.pipeline.backend);
    showPlacement(current?.pipeline);
  }

  /** Says why the liveness check is not running, if it is not. */
  #explainCheck(): void {
    if (this.#check) return;
    if (!this.#watched?.hasMesh)
      showNoCheck(this.#loader.isLoading ? 'Loading its model…' : 'Its model has not loaded.');
    else showNoCheck(`${this.source ? 'A still picture cannot pass. ' : ''}Choose Start camera to take the check.`);
  }

  readonly #fail = (error: unknown): void => {
    this.#clear(error instanceof SourceError ? error.title : 'No picture', messageOf(error));
    revealStage();
  };

  /** Releases the source, and gives the signal for the next. */
  #clear(title: string, text: string): AbortSignal {
    this.source = undefined;
    markFile(undefined);
    showNotice(title, text);
    this.watch();
    return this.#nextSource();
  }

  async #show(opening: Promise<Source>, signal: AbortSignal): Promise<void> {
    try {
      const source = await opening;
      if (signal.aborted) return;
      this.source = source;
      showSource(source);
      this.watch();
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
    }
  }
}
