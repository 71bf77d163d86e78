import { failure, type Image, type InferloomError, type RunResources, type Session } from '@inferloom/core';

/** Puts a run's input images on the GPU. Both give `undefined` for an image that is too large for the device. */
export interface Uploader {
  /** Takes a bitmap or a video frame there without reading its pixels. `undefined` for any other source. */
  copy(source: unknown): Promise<Image | undefined>;
  write(image: Image): Image | undefined;
}

/** The GPU that a pipeline's models run on. */
export interface Gpu {
  /** `undefined` when no model reads images there. */
  uploaderFor(resources: RunResources): Uploader | undefined;
}

/** A failed read is reported a moment before the loss that caused it. */
const LOSS_REPORTED_MS = 50;

/** Watches the WebGPU device of each model, from the moment that it opens. Each engine has a device of its own. */
export class Devices {
  readonly #onLost: (error: InferloomError) => void;
  #isWatching = false;
  #loss: InferloomError | undefined;

  constructor(onLost: (error: InferloomError) => void) {
    this.#onLost = onLost;
  }

  async watch({ device }: Session): Promise<void> {
    if (!device) return;
    const { lost } = (await device()) as GPUDevice;
    this.#isWatching = true;
    void lost.then(({ message, reason }) => {
      const what = `The GPU device was lost: ${message.replace(/\.$/, '') || reason}.`;
      this.#loss ??= failure('device-lost', what, 'The next run starts on a new one.');
      this.#onLost(this.#loss);
    });
  }

  /** After a failure: the loss of a device, if that is what caused it. */
  async findLoss(): Promise<InferloomError | undefined> {
    if (this.#isWatching && !this.#loss) await new Promise((resolve) => setTimeout(resolve, LOSS_REPORTED_MS));
    return this.#loss;
  }
}
