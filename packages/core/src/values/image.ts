import { isStored, type ValueStorage } from './storage';

/** An upright, opaque image: four bytes a pixel (red, green, blue, 255), row by row, like `ImageData`. */
export interface Image {
  width: number;
  height: number;
  data: Uint8ClampedArray;
  /** Where else the pixels are. Only a step that declares `images` needs to look: for it, `data` may await `toMemory`. */
  readonly storage?: GpuStorage | FileStorage;
}

/** The type of a global class, in projects that have its declaration. */
type Global<Name extends string> = typeof globalThis extends Record<Name, { prototype: infer Type }> ? Type : unknown;

/** Pixels on the GPU, one RGBA word each. The run owns them, and frees them when it ends. */
export interface GpuStorage extends ValueStorage {
  location: 'gpu';
  device: Global<'GPUDevice'>;
  /** It may be longer than the image. Call `submit` before commands of your own read it. */
  buffer: Global<'GPUBuffer'>;
  /** Submits the recorded commands, those that write this image among them. */
  submit(): void;
  /** Records a shader that makes another image on the GPU from this one. */
  apply(shader: Shader, width: number, height: number, ...numbers: ArrayLike<number>[]): Image;
}

/** A WGSL function of pixels. It is compiled once for each object, so keep it in a constant. */
export interface Shader {
  /**
   * Runs for each `x` and `y` of the result, and writes `results[at]`. It reads `source`, which has `columns` and `rows`,
   * and the integers given to `apply` as `number(i)`. `unpack` turns a pixel into a `vec3i`, and `pack` turns it back.
   */
  body: string;
  /** The declaration of `source`, if it is not an array of pixels. */
  source?: string;
  /** The element type of `results`, if it is not `u32`. */
  results?: string;
}

/** A large JPEG that has been decoded only at a fraction of its size. `toMemory` decodes it in full. */
export interface FileStorage extends ValueStorage {
  location: 'file';
  reduced: Image;
  /** Along each side, one pixel of `reduced` covers this many of the image's. */
  factor: number;
}

/** An image whose pixels are fetched once, when `toMemory` asks for them. `isFreed` says that it is too late for that. */
export function storedImage(
  width: number,
  height: number,
  place: Omit<GpuStorage, 'read'> | Omit<FileStorage, 'read'>,
  fetch: () => Promise<Uint8ClampedArray>,
  isFreed?: () => boolean,
): Image {
  let data: Uint8ClampedArray | undefined;
  let reading: Promise<void> | undefined;
  const read = async (): Promise<void> => {
    if (!isFreed?.()) data = await fetch();
  };
  const storage = { ...place, read: () => (reading ??= read()) };
  const image = {
    width,
    height,
    get data() {
      if (data) return data;
      throw new Error(`This image ${isFreed?.() ? 'was freed when its run ended' : 'needs "await toMemory(image)"'}`);
    },
  };
  return Object.defineProperty(image, 'storage', { get: () => (isFreed?.() ? undefined : storage) });
}

export function isImage(value: unknown): value is Image {
  if (isStored(value)) return value.storage.location !== 'images';
  const { width, height, data } = (value ?? {}) as Partial<Image>;
  return (
    data instanceof Uint8ClampedArray &&
    Number.isInteger(width) &&
    Number.isInteger(height) &&
    data.length > 0 &&
    data.length === (width as number) * (height as number) * 4
  );
}
