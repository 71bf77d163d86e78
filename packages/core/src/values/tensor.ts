import { failure } from '../errors';
import type { Image } from './image';
import { storageOf, toMemory, type ValueStorage } from './storage';

/** What holds each element type. `float16` is widened, since only some runtimes have an array for it. */
export interface TensorArrays {
  float32: Float32Array;
  float64: Float64Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  float16: Float32Array;
  bool: Uint8Array;
  string: string[];
}

export type ElementType = keyof TensorArrays;
export type TensorData = TensorArrays[ElementType];

/** Elements in row-major order. Plain data, so it crosses a worker boundary as it is. */
export interface Tensor<Type extends ElementType = ElementType> {
  type: Type;
  shape: number[];
  data: TensorArrays[Type];
  /** Set on a tensor of images until `data` is first read, since whoever has the elements may change them. */
  readonly storage?: ImagesStorage;
  /** Its pixels run from 0 to 255 only because no scale was given. `model.run` refuses it for a model that scales them. */
  readonly unscaled?: boolean;
}

/** Images of one size that a tensor's elements have yet to be computed from. */
export interface ImagesStorage extends ValueStorage {
  location: 'images';
  images: Image[];
  /** Set when the tensor is a float32 [N,3,H,W]. */
  recipe?: PlaneRecipe;
}

/** For each of three planes: the byte of the pixel that it takes, and its (byte − mean) / scale. */
export interface PlaneRecipe {
  bytes: number[];
  mean: number[];
  scale: number[];
}

/** What a model declares. A dimension of `null` takes any size; with no `shape`, so does the rank. */
export interface TensorSpec {
  type: ElementType;
  shape?: (number | null)[];
}

export const ARRAY_OF = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Float32Array,
  bool: Uint8Array,
  string: Array,
} as const;

export function allocate<Type extends ElementType>(type: Type, length: number): TensorArrays[Type] {
  return new (ARRAY_OF[type] as new (length: number) => unknown)(length) as TensorArrays[Type];
}

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

export function isTensor(value: unknown): value is Tensor {
  if (storageOf(value as Tensor, 'images')) return true;
  const { type, shape, data } = (value ?? {}) as Partial<Tensor>;
  if (typeof type !== 'string' || !Object.hasOwn(ARRAY_OF, type) || !Array.isArray(shape)) return false;
  return data instanceof ARRAY_OF[type] && data.length === sizeOf(shape);
}

/** `float32 [?,3,224,224]`. */
export function describeTensor({ type, shape }: TensorSpec): string {
  return shape ? `${type} [${shape.map((length) => length ?? '?').join(',')}]` : type;
}

export function fitsShape(shape: readonly number[], spec: TensorSpec): boolean {
  const wanted = spec.shape;
  return !wanted || (wanted.length === shape.length && shape.every((length, i) => (wanted[i] ?? length) === length));
}

/**
 * A tensor of images whose elements are computed when `data` is first read. An engine that reads the pixels itself never
 * asks, which saves writing and reading back twelve bytes a pixel.
 */
export function lazyTensor(
  type: ElementType,
  shape: number[],
  { images, recipe }: Pick<ImagesStorage, 'images' | 'recipe'>,
  compute: () => TensorData,
): Tensor {
  let data: TensorData | undefined;
  const storage: ImagesStorage = { location: 'images', images, recipe, read: () => toMemory(images) };
  const tensor = {
    type,
    shape,
    get data() {
      data ??= compute();
      return data;
    },
    set data(replacement) {
      data = replacement;
    },
  };
  return Object.defineProperty(tensor, 'storage', {
    get: () => (data || tensor.shape !== shape ? undefined : storage),
  });
}

/** Joins the elements of tensors of one type, in order, under a new shape. */
export function joinTensors(tensors: readonly Tensor[], shape: number[]): Tensor {
  const sets = tensors.map((tensor) => storageOf(tensor, 'images'));
  const recipe = sets[0]?.recipe;
  const isImageBatch = recipe && shape.length === 4 && sets.every((set) => set?.recipe === recipe);
  if (!isImageBatch) return joinElements(tensors, shape);
  const images = sets.flatMap((set) => set?.images ?? []);
  return lazyTensor('float32', shape, { images, recipe }, () => joinElements(tensors, shape).data);
}

function joinElements(tensors: readonly Tensor[], shape: number[]): Tensor {
  const { type } = tensors[0] as Tensor;
  if (type === 'string') return { type, shape, data: tensors.flatMap(({ data }) => data as string[]) };
  const data = allocate(type, sizeOf(shape)) as Float32Array;
  let offset = 0;
  for (const tensor of tensors) {
    data.set(tensor.data as Float32Array, offset);
    offset += tensor.data.length;
  }
  return { type, shape, data };
}

/** Copies of the slices along the first dimension, without that dimension. */
export function unstack({ type, shape, data }: Tensor): Tensor[] {
  const [count, ...rest] = shape;
  if (count === undefined) {
    throw failure('tensor-mismatch', 'A scalar cannot be split.', 'Use a tensor with at least one dimension.');
  }
  const size = sizeOf(rest);
  return Array.from({ length: count }, (_, i) => ({
    type,
    shape: [...rest],
    data: data.slice(i * size, (i + 1) * size),
  }));
}
