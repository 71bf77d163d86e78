// NumPy's .npy format: a mark, a version, a Python dict that describes the array, then the elements.
import { type ElementType, failure, type InferloomError, sizeOf } from '@inferloom/core';

export interface NpyHeader {
  type: ElementType;
  shape: number[];
  /** The first dimension varies fastest. */
  fortranOrder: boolean;
  littleEndian: boolean;
  /** NumPy's letter: `f`, `i`, `u`, `b`, `U` for UTF-32 text, or `S` for bytes. */
  kind: string;
  itemBytes: number;
  /** Where the elements start in the file. */
  dataOffset: number;
  dataBytes: number;
}

export const NPY_MARK = '\x93NUMPY';
/** `npyHeaderLength` needs this many of a file's first bytes. No .npy file is shorter. */
export const NPY_PREFIX_BYTES = 12;
const MAX_HEADER_BYTES = 65_536;
const MAX_RANK = 32;

export const NPY_TYPES = new Map(
  Object.entries<ElementType>({
    f2: 'float16',
    f4: 'float32',
    f8: 'float64',
    i1: 'int8',
    i2: 'int16',
    i4: 'int32',
    i8: 'int64',
    u1: 'uint8',
    u2: 'uint16',
    u4: 'uint32',
    u8: 'uint64',
    b1: 'bool',
  }),
);

export function invalidNpy(what: string, remedy = 'Write it again with numpy.save.'): InferloomError {
  return failure('invalid-input', `The .npy data ${what}`, remedy);
}

export function isNpy(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, NPY_MARK.length)) === NPY_MARK;
}

/** How many bytes come before the elements. */
export function npyHeaderLength(prefix: Uint8Array): number {
  if (prefix[0] === 0x50 && prefix[1] === 0x4b) throw invalidNpy('is a zip archive, such as a .npz file.');
  if (!isNpy(prefix)) throw invalidNpy("does not start with NumPy's mark.");
  if (prefix.length < NPY_PREFIX_BYTES) throw invalidNpy('is cut off inside its header.');
  const view = new DataView(prefix.buffer, prefix.byteOffset, prefix.length);
  const version = view.getUint8(6);
  if (version < 1 || version > 3) throw invalidNpy(`has version ${version}, and only 1 to 3 are known.`);
  const length = version === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  if (length > MAX_HEADER_BYTES) throw invalidNpy(`has a header of ${length} bytes, over ${MAX_HEADER_BYTES}.`);
  return length;
}

/** `bytes` starts where the file does, and need hold no more than the header. */
export function readNpyHeader(bytes: Uint8Array): NpyHeader {
  const dataOffset = npyHeaderLength(bytes);
  if (bytes.length < dataOffset) throw invalidNpy('is cut off inside its header.');
  const text = new TextDecoder().decode(bytes.subarray(bytes[6] === 1 ? 10 : 12, dataOffset));
  const field = (key: string, value: RegExp): string => {
    const found = new RegExp(`['"]${key}['"]\\s*:\\s*${value.source}`).exec(text)?.[1];
    if (found === undefined) throw invalidNpy(`has no readable "${key}" in its header.`);
    return found;
  };
  if (field('descr', /(\S)/) === '[') {
    throw invalidNpy('is a structured array.', 'Save a plain array, as structured_to_unstructured gives.');
  }
  const element = readType(field('descr', /['"]([^'"]*)['"]/));
  const shape = readShape(field('shape', /\(([^()]*)\)/));
  const fortranOrder = field('fortran_order', /(True|False)/) === 'True';
  return { ...element, shape, fortranOrder, dataOffset, dataBytes: sizeOf(shape) * element.itemBytes };
}

function readType(descr: string): Pick<NpyHeader, 'type' | 'kind' | 'itemBytes' | 'littleEndian'> {
  const [, order, kind = '', size] = /^([<>|=]?)([A-Za-z])(\d{0,9})$/.exec(descr) ?? [];
  if (kind === 'O') {
    throw invalidNpy(
      'holds pickled Python objects, which are never read.',
      'Save it with astype(float) or astype(str).',
    );
  }
  const type = kind === 'U' || kind === 'S' ? 'string' : NPY_TYPES.get(`${kind}${size}`);
  const itemBytes = Number(size) * (kind === 'U' ? 4 : 1);
  if (!type || itemBytes === 0) {
    const remedy = 'Save it as floats of up to 64 bits, integers, booleans or strings.';
    throw invalidNpy(`has the type ${JSON.stringify(descr.slice(0, 20))}, which no tensor holds.`, remedy);
  }
  return { type, kind, itemBytes, littleEndian: order !== '>' };
}

function readShape(tuple: string): number[] {
  const parts = tuple.split(',').map((part) => part.trim());
  if (parts.at(-1) === '') parts.pop();
  // Python 2 wrote an L after each length.
  const shape = parts.map((part) => (/^\d+L?$/.test(part) ? Number.parseInt(part, 10) : Number.NaN));
  if (shape.length > MAX_RANK || !Number.isSafeInteger(sizeOf(shape.map((length) => (length === 0 ? 1 : length))))) {
    throw invalidNpy(`has the impossible shape (${tuple.slice(0, 80)}).`);
  }
  return shape;
}
