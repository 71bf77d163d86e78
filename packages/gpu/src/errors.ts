import { failure, GPU_REFUSED, getOrInsert, type InferloomError } from '@inferloom/core';

/** Memory comes first, since what follows from a lack of it is invalid too. */
const FILTERS = ['out-of-memory', 'validation'] as const;

/** Scopes are a stack that an engine may use too, so none stays open past its call. A lost device is reported elsewhere. */
function inScopes<T>(device: GPUDevice, call: () => T): [T, Promise<GPUError | null | undefined>] {
  for (const filter of FILTERS) device.pushErrorScope(filter);
  let result: T;
  let found: Promise<GPUError | null>[];
  try {
    result = call();
  } finally {
    found = FILTERS.map(() => device.popErrorScope().catch(() => null)).reverse();
  }
  return [result, Promise.all(found).then(([memory, validation]) => memory ?? validation)];
}

function refusal({ message }: GPUError): InferloomError {
  const remedy = 'The next run starts afresh. If it recurs, use a smaller picture or model, or the backend "wasm".';
  return failure('device-lost', `${GPU_REFUSED}: ${message.trim().split('\n')[0]}`, remedy);
}

const watched = new WeakMap<GPUDevice, GpuErrors>();

/**
 * WebGPU throws nothing when it cannot allocate a buffer. It drops each submission that uses one, and a read then gives
 * whatever its buffer held before. So those calls, an engine's among them, are watched, and no result is used unchecked.
 */
export class GpuErrors {
  readonly #errors: GPUError[] = [];
  readonly #device: GPUDevice;
  readonly #createBuffer: GPUDevice['createBuffer'];
  #settled: Promise<unknown> = Promise.resolve();
  /** Runs keep images on the device, and any error may have been theirs. */
  hasImages = false;

  private constructor(device: GPUDevice) {
    this.#device = device;
    this.#createBuffer = device.createBuffer.bind(device);
    const watch = <Name extends string>(owner: Record<Name, (...given: never[]) => unknown>, name: Name): void => {
      const call = owner[name].bind(owner);
      owner[name] = (...given) => {
        const [result, found] = inScopes(device, () => call(...given));
        this.#settled = Promise.all([this.#settled, found]).then(([, error]) => error && this.#errors.push(error));
        return result;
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
    if (first) throw refusal(first);
  }

  /** A buffer that is checked before anything uses it. If it rejects, the device is as good as before. */
  async allocate(descriptor: GPUBufferDescriptor): Promise<GPUBuffer> {
    const [buffer, found] = inScopes(this.#device, () => this.#createBuffer(descriptor));
    const error = await found;
    if (error) throw refusal(error);
    return buffer;
  }

  /** The errors so far came from a model that has been disposed of, so the device may serve the others. */
  clear(): void {
    if (!this.hasImages) this.#errors.length = 0;
  }
}
