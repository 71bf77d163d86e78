import { make } from './dom';

/** Browsers show a frame that asks for no time, or nearly none, for this long. */
const [LEAST_MS, USUAL_MS] = [10, 100];

/**
 * Plays a GIF, or an animated PNG, WebP or AVIF, on a canvas. An `<img>` would play it too, but lets nobody read any
 * frame but the first. It has the controls and events of a `<video>`, with time counted in frames.
 */
export class AnimatedImage extends EventTarget {
  readonly canvas: HTMLCanvasElement = make('canvas', { role: 'img' });
  readonly duration: number;
  paused = false;
  readonly #decoder: ImageDecoder;
  #index = 0;
  #timer: number | undefined;

  private constructor(decoder: ImageDecoder, frameCount: number) {
    super();
    this.#decoder = decoder;
    this.duration = frameCount - 1;
  }

  /** Gives `undefined` for a still image. It rejects if this browser cannot tell. */
  static async open(file: File, signal: AbortSignal): Promise<AnimatedImage | undefined> {
    const decoder = new ImageDecoder({ data: await file.arrayBuffer(), type: file.type, preferAnimation: true });
    signal.addEventListener('abort', () => decoder.close());
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    const frameCount = decoder.tracks.selectedTrack?.frameCount ?? 1;
    if (frameCount < 2) return undefined;
    const animation = new AnimatedImage(decoder, frameCount);
    await animation.#show(0);
    return animation;
  }

  get currentTime(): number {
    return this.#index;
  }

  set currentTime(index: number) {
    this.#go(index, 'seeked');
  }

  async play(): Promise<void> {
    this.paused = false;
    this.#go(this.#index);
    this.dispatchEvent(new Event('play'));
  }

  pause(): void {
    this.paused = true;
    this.#go(this.#index, 'pause');
  }

  /** The canvas, now and each time that it changes. */
  frames(signal: AbortSignal): ReadableStream<HTMLCanvasElement> {
    const cancelled = new AbortController();
    return new ReadableStream({
      start: (stream) => {
        const give = (): void => stream.enqueue(this.canvas);
        give();
        this.addEventListener('timeupdate', give, { signal: AbortSignal.any([signal, cancelled.signal]) });
      },
      cancel: () => cancelled.abort(),
    });
  }

  /** Dispatches the event once the frame is on the canvas. */
  #go(index: number, event?: string): void {
    this.#show(index).then(
      () => event && this.dispatchEvent(new Event(event)),
      () => this.dispatchEvent(new Event('error')),
    );
  }

  async #show(index: number): Promise<void> {
    clearTimeout(this.#timer);
    this.#index = index;
    const { image } = await this.#decoder.decode({ frameIndex: index });
    if (index !== this.#index) return image.close();
    // This also clears it.
    Object.assign(this.canvas, { width: image.displayWidth, height: image.displayHeight });
    this.canvas.getContext('2d')?.drawImage(image, 0, 0);
    const ms = (image.duration ?? 0) / 1000;
    image.close();
    clearTimeout(this.#timer);
    const next = (): void => this.#go(index < this.duration ? index + 1 : 0);
    if (!this.paused) this.#timer = setTimeout(next, ms > LEAST_MS ? ms : USUAL_MS);
    this.dispatchEvent(new Event('timeupdate'));
  }
}
