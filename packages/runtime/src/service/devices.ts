import { failure, type InferloomError, type Session } from '@inferloom/core';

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

  async watch({ gpu }: Session): Promise<void> {
    if (!gpu) return;
    const { lost } = (await gpu.device()) as GPUDevice;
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
