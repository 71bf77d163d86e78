import { getOrInsert, reasonOf } from '@inferloom/core';
import { refuse } from '../../errors';
import { MOST_PARAMETERS } from '../kernels/shader';

export const PARAMETER_BYTES = 16 * MOST_PARAMETERS;

const ofDevice = new WeakMap<GPUDevice, Pipelines>();

/** A device's compiled shaders, which all its models share. They have one layout, so one bind group serves a whole run. */
export class Pipelines {
  readonly bindings: GPUBindGroupLayout;
  readonly #device: GPUDevice;
  readonly #layout: GPUPipelineLayout;
  readonly #compiled = new Map<string, Promise<GPUComputePipeline>>();

  private constructor(device: GPUDevice) {
    const buffers: GPUBufferBindingLayout[] = [
      { type: 'uniform', hasDynamicOffset: true, minBindingSize: PARAMETER_BYTES },
      { type: 'storage', minBindingSize: 16 },
      ...Array<GPUBufferBindingLayout>(4).fill({ type: 'read-only-storage', minBindingSize: 16 }),
    ];
    const entries = buffers.map((buffer, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer }));
    this.#device = device;
    this.bindings = device.createBindGroupLayout({ entries });
    this.#layout = device.createPipelineLayout({ bindGroupLayouts: [this.bindings] });
  }

  static of(device: GPUDevice): Pipelines {
    return getOrInsert(ofDevice, device, () => new Pipelines(device));
  }

  settled(): Promise<unknown> {
    return Promise.allSettled(this.#compiled.values());
  }

  /** The browser compiles several at once, and off this thread. */
  compile(code: string): Promise<GPUComputePipeline> {
    return getOrInsert(this.#compiled, code, async () => {
      // Without a scope, a shader that a driver refuses would be logged.
      this.#device.pushErrorScope('validation');
      const module = this.#device.createShaderModule({ code });
      const error = this.#device.popErrorScope().catch(() => null);
      return this.#device
        .createComputePipelineAsync({ layout: this.#layout, compute: { module } })
        .catch(async (thrown) =>
          refuse(`a kernel that this GPU refuses (${(await error)?.message ?? reasonOf(thrown)})`),
        );
    });
  }
}
