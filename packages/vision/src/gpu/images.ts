import {
  checkImageSize,
  type Image,
  type PlaneRecipe,
  type RunResources,
  type Shader,
  storageOf,
  storedImage,
} from '@inferloom/core';
import type { GpuContext } from '@inferloom/gpu/context';
import { FLATTEN } from '../pixels/image';
import { PLANES, planeNumbers } from '../pixels/to-tensor';
import { asDrawable } from './drawable';

interface Target {
  texture: GPUTexture;
  view: GPUTextureView;
}

/** Where each device's frames arrive. */
const targets = new WeakMap<GpuContext, Target>();

/** Puts one run's images on the GPU. The run's resources own their buffers, and those of all images made from them. */
export class GpuImages {
  readonly #context: GpuContext;
  readonly #resources: RunResources;
  readonly #buffers: GPUBuffer[] = [];

  constructor(context: GpuContext, resources: RunResources) {
    this.#context = context;
    this.#resources = resources;
    resources.usesGpu = true;
    resources.onEnd(() => context.release(this.#buffers.splice(0)));
  }

  /** Takes a bitmap or a video frame to the GPU, and closes it. */
  async copy(given: unknown): Promise<Image | undefined> {
    const drawable = asDrawable(given);
    if (!drawable || !this.#fits(drawable)) return undefined;
    // Not every adapter copies from a video frame, and all copy from a bitmap.
    const source = drawable.source instanceof ImageBitmap ? drawable.source : await createImageBitmap(drawable.source);
    const { device } = this.#context;
    const size: [number, number] = [drawable.width, drawable.height];
    // The last frame may not have been copied out of the texture yet.
    this.#context.submit();
    const { texture, view } = this.#targetOf(size);
    device.queue.copyExternalImageToTexture({ source }, { texture }, size);
    source.close();
    drawable.source.close();
    return this.#create(...size, (buffer) => this.#context.dispatch(FLATTEN, [view, size], [buffer, size], []));
  }

  write(image: Image): Image | undefined {
    if (!this.#fits(image)) return undefined;
    return this.#create(image.width, image.height, (buffer) => this.#context.write(buffer, 0, image.data));
  }

  #fits({ width, height }: { width: number; height: number }): boolean {
    const { device, maxBytes } = this.#context;
    return (
      width > 0 && Math.max(width, height) <= device.limits.maxTextureDimension2D && width * height * 4 <= maxBytes
    );
  }

  #targetOf([width, height]: [number, number]): Target {
    const last = targets.get(this.#context);
    if (last?.texture.width === width && last.texture.height === height) return last;
    last?.texture.destroy();
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
    const texture = this.#context.device.createTexture({ size: [width, height], format: 'rgba8unorm', usage });
    const target = { texture, view: texture.createView() };
    targets.set(this.#context, target);
    return target;
  }

  #create(width: number, height: number, fill: (buffer: GPUBuffer) => void): Image {
    const context = this.#context;
    checkImageSize(width, height);
    // The GPU would refuse this silently, and leave stale pixels.
    if (width * height * 4 > context.maxBytes)
      throw new Error(`A picture of ${width}×${height} is too large for this GPU`);
    const buffer = context.acquire(width * height * 4);
    this.#buffers.push(buffer);
    fill(buffer);
    const apply = (shader: Shader, across: number, down: number, ...numbers: ArrayLike<number>[]): Image =>
      this.#create(across, down, (results) =>
        context.dispatch(shader, [buffer, [width, height]], [results, [across, down]], numbers),
      );
    return storedImage(
      width,
      height,
      { location: 'gpu', device: context.device, buffer, submit: () => context.submit(), apply },
      async () => new Uint8ClampedArray(await context.read(buffer, width * height * 4)),
      () => this.#resources.isFreed,
    );
  }
}

/** Writes images as one float32 [N,3,H,W], if they are all on this device. The caller submits, and releases the buffer if it is new. */
export function writePlanes(
  context: GpuContext,
  images: Image[],
  recipe: PlaneRecipe,
  into?: GPUBuffer,
): GPUBuffer | undefined {
  const sources = images
    .map((image) => storageOf(image, 'gpu'))
    .map((stored) => (stored?.device === context.device ? stored.buffer : undefined));
  const size: [number, number] = [images[0]?.width ?? 0, images[0]?.height ?? 0];
  const bytes = images.length * size[0] * size[1] * 12;
  if (!sources.every((source) => source !== undefined) || bytes > context.maxBytes) return undefined;
  const planes = into ?? context.acquire(bytes);
  const numbers = planeNumbers(recipe);
  for (const [index, buffer] of sources.entries())
    context.dispatch(PLANES, [buffer, size], [planes, size], [[index], ...numbers]);
  return planes;
}
