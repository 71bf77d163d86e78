// A session's buffers. Every shape of input uses the same ones, which only ever grow, so a steady run makes nothing.

import { failure, getOrInsert } from '@inferloom/core';
import type { GpuContext } from '@inferloom/gpu/context';
import { refuse } from '../../errors';
import type { LazyMatrix } from '../artifact';
import type { Plan } from '../plan/plan';
import { PARAMETER_BYTES, Pipelines } from './pipelines';

/** A buffer that must grow takes this much more, so that texts of rising lengths do not each replace it. */
const GROWTH = 1.5;
/** The queue keeps a copy of what is written until it is done, so it is waited for after this much. */
const UPLOAD_BYTES = 64_000_000;

type Growing = 'parameters' | 'maps' | 'inputs' | 'constants';

export class Memory {
  /** Where each matrix lies. A device binds only so much at once, so a large model's are in several buffers. */
  readonly places: { buffer: number; address: number }[] = [];
  readonly buffers = {} as Record<Growing, GPUBuffer>;
  readonly #context: GpuContext;
  readonly #weightBytes = [16];
  readonly #weights: GPUBuffer[] = [];
  readonly #addresses = new Map<object, number>();
  readonly #constants: [address: number, values: Float32Array][] = [];
  #constantBytes = 16;
  #constantsWritten = 0;
  #bindGroups: GPUBindGroup[] = [];
  #loaded: Plan | undefined;

  constructor(context: GpuContext, matrices: LazyMatrix[]) {
    this.#context = context;
    const sizes = this.#weightBytes;
    for (const { length } of matrices) {
      if (length > context.maxBytes) refuse('a layer whose weights are more than this GPU binds at once');
      if ((sizes.at(-1) as number) + length > context.maxBytes) sizes.push(0);
      const [buffer, address] = [sizes.length - 1, sizes.at(-1) as number];
      this.places.push({ buffer, address });
      sizes[buffer] = address + length;
    }
  }

  async upload(matrices: LazyMatrix[]): Promise<void> {
    const context = this.#context;
    for (const bytes of this.#weightBytes) this.#weights.push(await context.allocate(bytes));
    let queued = 0;
    for (const [index, { buffer, address }] of this.places.entries()) {
      const { pack, length } = matrices[index] as LazyMatrix;
      context.write(this.#weights[buffer] as GPUBuffer, address, pack());
      queued += length;
      if (queued < UPLOAD_BYTES) continue;
      queued = 0;
      await context.device.queue.onSubmittedWorkDone();
    }
  }

  /** Gives its address in quads. */
  readonly addConstant = (key: object, make: () => Float32Array): number =>
    getOrInsert(this.#addresses, key, () => {
      const [address, values] = [this.#constantBytes, make()];
      this.#constants.push([address, values]);
      this.#constantBytes += 16 * Math.ceil(values.length / 4);
      return address / 16;
    });

  /** Makes room for a plan, and writes its parameters. False if it was the last one too, and all that it wrote is still there. */
  async load(plan: Plan): Promise<boolean> {
    if (plan === this.#loaded) return false;
    const context = this.#context;
    this.#loaded = undefined;
    await this.#reserve('parameters', plan.parameters.byteLength + PARAMETER_BYTES, GPUBufferUsage.UNIFORM);
    await this.#reserve('maps', plan.mapBytes);
    await this.#reserve('inputs', plan.inputBytes);
    const constants = [...this.#constants];
    if (await this.#reserve('constants', this.#constantBytes)) this.#constantsWritten = 0;
    for (const [address, values] of constants.slice(this.#constantsWritten))
      context.write(this.buffers.constants, address, values);
    this.#constantsWritten = constants.length;
    context.write(this.buffers.parameters, 0, plan.parameters);
    for (const [address, numbers] of plan.tables) context.write(this.buffers.inputs, address, numbers);
    this.#loaded = plan;
    return true;
  }

  /** True if the buffer is a new one. */
  async #reserve(name: Growing, bytes: number, usage = GPUBufferUsage.STORAGE): Promise<boolean> {
    const [old, { maxBytes }] = [this.buffers[name] as GPUBuffer | undefined, this.#context];
    if (old && old.size >= bytes) return false;
    if (bytes > maxBytes) {
      const reason = `This input needs a buffer of ${Math.ceil(bytes / 1e6)} MB, and the GPU binds ${Math.floor(maxBytes / 1e6)}.`;
      throw failure('over-limit', reason, 'Use a smaller input, or the backend "wasm".');
    }
    const size = Math.min(maxBytes, Math.max(16, bytes, GROWTH * (old?.size ?? 0)));
    this.buffers[name] = await this.#context.allocate(size, usage);
    old?.destroy();
    this.#bindGroups = [];
    return true;
  }

  /** With this buffer of weights. */
  bindGroup(index = 0): GPUBindGroup {
    const [{ device }, { parameters, maps, inputs, constants }] = [this.#context, this.buffers];
    this.#bindGroups[index] ??= device.createBindGroup({
      layout: Pipelines.of(device).bindings,
      entries: [parameters, maps, inputs, constants, this.#weights[index], this.#weights[index]].map(
        (buffer, binding) => ({
          binding,
          resource: { buffer: buffer as GPUBuffer, size: binding === 0 ? PARAMETER_BYTES : undefined },
        }),
      ),
    });
    return this.#bindGroups[index];
  }

  dispose(): void {
    for (const buffer of [...this.#weights, ...Object.values(this.buffers)]) buffer.destroy();
  }
}
