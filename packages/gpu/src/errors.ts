import { failure, GPU_REFUSED, getOrInsert } from '@inferloom/core';

/** Memory comes first, since what follows from a lack of it is invalid too. */
const FILTERS = ['out-of-memory', 'validation'] as const;

const watched = new WeakMap<GPUDevice, GpuErrors>();

/**
 * WebGPU throws nothing when it cannot allocate a buffer. It drops each submission that uses one, and a read then gives
 * whatever its buffer held before. So those calls, an engine's among them, are watched, and no result is used unchecked.
 */
export class GpuErrors {
  readonly #errors: GPUError[] = [];
  #settled: Promise<unknown> = Promise.resolve();
  /** Runs keep images on the device, and any error may have been theirs. */
  hasImages = false;

  private constructor(device: GPUDevice) {
    const watch = <Name extends string>(owner: Record<Name, (...given: never[]) => unknown>, name: Name): void => {
      const call = owner[name].bind(owner);
      // Scopes are a stack that the engine uses too, so none stays open past its call.
      owner[name] = (...given) => {
        for (const filter of FILTERS) device.pushErrorScope(filter);
        try {
          return call(...given);
        } finally {
          // A lost device is reported elsewhere.
          const found = FILTERS.map(() => device.popErrorScope().catch(() => null)).reverse();
          this.#settled = Promise.all([this.#settled, ...found]).then(([, memory, validation]) => {
            const error = memory ?? validation;
            if (error) this.#errors.push(error);
          });
        }
      };
    };
    watch(device, 'createBuffer');
    watch(device, 'createTexture');
    watch(device.queue, 'submit');
    watch(device.queue, 'copyExternalImageToTexture');
  }

  /** Watches from the first time that it is asked. */
  static of(device: GPUDevice): GpuErrors {
    return getOrInsert(watched, device, () => new GpuErrors(device));
  }

  /** Rejects once any call has failed. A bad buffer stays in the pools, so the device is then of no more use. */
  async check(): Promise<void> {
    await this.#settled;
    const [first] = this.#errors;
    if (!first) return;
    const reason = `${GPU_REFUSED}: ${first.message.trim().split('\n')[0]}`;
    const remedy = 'The next run starts afresh. If it recurs, use a smaller picture or model, or the backend "wasm".';
    throw failure('device-lost', reason, remedy);
  }

  /** The errors so far came from a model that has been disposed of, so the device may serve the others. */
  clear(): void {
    if (!this.hasImages) this.#errors.length = 0;
  }
}
