import { getOrInsert, type Shader } from '@inferloom/core';
import { GpuErrors } from './errors';
import { HEADER_LENGTH, toWgsl, WORKGROUP_SIDE } from './shader';

type Size = [width: number, height: number];

interface Read {
  buffer: GPUBuffer;
  offset: number;
  bytes: number;
  resolve(data: ArrayBuffer): void;
  reject(error: unknown): void;
}

/** Spare buffers are kept up to this much, so that a stream allocates nothing after its first frames. */
const MAX_SPARE_BYTES = 96_000_000;

/** Bind groups are made again once there are this many. */
const MAX_BIND_GROUPS = 512;
/** Kernels count words in 32-bit integers. */
const MAX_BYTES = 2 ** 31 - 256;

const contexts = new WeakMap<GPUDevice, GpuContext>();

/** The buffer pool, shader cache and batched read-backs for one device. */
export class GpuContext {
  readonly device: GPUDevice;
  readonly #errors: GpuErrors;
  readonly #pipelines = new Map<Shader, GPUComputePipeline>();
  readonly #pool: GPUBuffer[] = [];
  readonly #bindGroups = new Map<string, GPUBindGroup>();
  /** Numbers for buffers, views and pipelines, in the order that they were first seen. */
  readonly #ids = new WeakMap<object, number>();
  #count = 0;
  /** The parameters of the commands that are not submitted yet. */
  readonly #parameters: GPUBuffer[] = [];
  /** Finished commands, an engine's among them, that wait for the next submission. */
  readonly #commands: GPUCommandBuffer[] = [];
  readonly #maxBytes: number;
  readonly #submit: GPUQueue['submit'];
  #encoder: GPUCommandEncoder | undefined;
  #reads: Read[] = [];

  private constructor(device: GPUDevice) {
    this.device = device;
    this.#errors = GpuErrors.of(device);
    this.#maxBytes = Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize, MAX_BYTES);
    this.#submit = device.queue.submit.bind(device.queue);
  }

  static of(device: GPUDevice): GpuContext {
    return getOrInsert(contexts, device, () => new GpuContext(device));
  }

  /** The largest buffer that `acquire` may be asked for. */
  get maxBytes(): number {
    return this.#maxBytes;
  }

  /** Tells this kind of GPU from others, as far as the browser does. */
  get name(): string {
    const { vendor, architecture, device } = this.device.adapterInfo ?? {};
    return [vendor, architecture, device].join(' ');
  }

  get isSoftware(): boolean {
    return this.device.adapterInfo?.isFallbackAdapter === true;
  }

  /** A buffer outside the pool, which the caller destroys. It rejects if the device has no room. */
  allocate(bytes: number, usage = GPUBufferUsage.STORAGE): Promise<GPUBuffer> {
    const size = Math.ceil(bytes / 16) * 16;
    return this.#errors.allocate({ size, usage: usage | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });
  }

  /** It takes effect before the commands that are not submitted yet. */
  write(buffer: GPUBuffer, offset: number, { buffer: memory, byteOffset, byteLength }: ArrayBufferView): void {
    const bytes = new Uint8Array(memory, byteOffset, byteLength);
    // WebGPU takes no buffer that can shrink, and in Node none that is shared.
    const isPlain = memory instanceof ArrayBuffer && !Reflect.get(memory, 'resizable');
    this.device.queue.writeBuffer(buffer, offset, (isPlain ? bytes : bytes.slice()) as Uint8Array<ArrayBuffer>);
  }

  #idOf(object: object): number {
    return getOrInsert(this.#ids, object, () => this.#count++);
  }

  /** A buffer of at least this size from the pool. Its contents are undefined. */
  acquire(
    bytes: number,
    usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
  ): GPUBuffer {
    const size = Math.max(
      Math.ceil(bytes / 16) * 16,
      Math.min(this.maxBytes, 2 ** Math.ceil(Math.log2(Math.max(bytes, 256)))),
    );
    // Always the oldest, so that each frame binds the same buffers together as the last.
    const [spare] = this.#pool
      .filter((buffer) => buffer.size === size && buffer.usage === usage)
      .sort((a, b) => this.#idOf(a) - this.#idOf(b));
    if (spare) this.#pool.splice(this.#pool.indexOf(spare), 1);
    return spare ?? this.device.createBuffer({ size, usage });
  }

  /** Submits first: the next holder writes at once, and must not overtake commands that still read them. */
  release(buffers: GPUBuffer[]): void {
    this.submit();
    this.#pool.push(...buffers);
    let bytes = this.#pool.reduce((sum, { size }) => sum + size, 0);
    while (bytes > MAX_SPARE_BYTES) {
      const oldest = this.#pool.shift() as GPUBuffer;
      bytes -= oldest.size;
      oldest.destroy();
    }
  }

  get encoder(): GPUCommandEncoder {
    this.#encoder ??= this.device.createCommandEncoder();
    return this.#encoder;
  }

  /** Records a shader over a result of one size, from a source of another. */
  dispatch(
    shader: Shader,
    [source, sourceSize]: [GPUBuffer | GPUTextureView, Size],
    [results, size]: [GPUBuffer, Size],
    numbers: ArrayLike<number>[],
  ): void {
    const values = new Int32Array(numbers.reduce((sum, { length }) => sum + length, HEADER_LENGTH));
    [[...size, ...sourceSize], ...numbers].reduce((offset, part) => {
      values.set(part, offset);
      return offset + part.length;
    }, 0);
    const parameters = this.acquire(values.byteLength);
    this.#parameters.push(parameters);
    this.device.queue.writeBuffer(parameters, 0, values);

    const pipeline = getOrInsert(this.#pipelines, shader, () => {
      const module = this.device.createShaderModule({ code: toWgsl(shader) });
      return this.device.createComputePipeline({ layout: 'auto', compute: { module } });
    });
    const pass = this.encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.#bindGroup(pipeline, [parameters, source, results]));
    pass.dispatchWorkgroups(Math.ceil(size[0] / WORKGROUP_SIDE), Math.ceil(size[1] / WORKGROUP_SIDE));
    pass.end();
  }

  #bindGroup(pipeline: GPUComputePipeline, bound: (GPUBuffer | GPUTextureView)[]): GPUBindGroup {
    if (this.#bindGroups.size > MAX_BIND_GROUPS) this.#bindGroups.clear();
    return getOrInsert(this.#bindGroups, String([pipeline, ...bound].map((each) => this.#idOf(each))), () => {
      const entries = bound.map((each, binding) => ({ binding, resource: 'size' in each ? { buffer: each } : each }));
      return this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    });
  }

  /**
   * Holds back what an engine submits during `work`, so that a stage's input, model and read go as one submission.
   * It suits only an engine that writes and frees no buffer meanwhile, as when it replays a captured graph.
   */
  async gather<T>(work: () => Promise<T>): Promise<T> {
    const { queue } = this.device;
    queue.submit = (commands) => {
      this.#finish();
      this.#commands.push(...commands);
    };
    return work().finally(() => {
      queue.submit = this.#submit;
    });
  }

  #finish(): void {
    if (this.#encoder) this.#commands.push(this.#encoder.finish());
    this.#encoder = undefined;
  }

  submit(): void {
    this.#finish();
    if (this.#commands.length === 0) return;
    this.#submit(this.#commands.splice(0));
    this.#pool.push(...this.#parameters.splice(0));
  }

  /** Reads that are asked for together, before anything is awaited, share one read-back. */
  read(buffer: GPUBuffer, bytes: number, offset = 0): Promise<ArrayBuffer> {
    return new Promise((resolve, reject) => {
      if (this.#reads.push({ buffer, offset, bytes, resolve, reject }) === 1) queueMicrotask(() => this.#readAll());
    });
  }

  async #readAll(): Promise<void> {
    const reads = this.#reads;
    this.#reads = [];
    try {
      const total = reads.reduce((sum, { bytes }) => sum + bytes, 0);
      const staging = this.acquire(total, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
      let at = 0;
      const starts = reads.map(({ buffer, offset, bytes }) => {
        this.encoder.copyBufferToBuffer(buffer, offset, staging, at, bytes);
        at += bytes;
        return at - bytes;
      });
      this.submit();
      await staging.mapAsync(GPUMapMode.READ, 0, total).finally(() => this.#errors.check());
      const mapped = staging.getMappedRange(0, total);
      for (const [index, { bytes, resolve }] of reads.entries())
        resolve(mapped.slice(starts[index] as number, (starts[index] as number) + bytes));
      staging.unmap();
      this.release([staging]);
    } catch (thrown) {
      for (const { reject } of reads) reject(thrown);
    }
  }
}
