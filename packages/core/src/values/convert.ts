import { failure } from '../errors';
import { suggest } from '../suggest';
import { describeValue } from './kinds';
import { ARRAY_OF, allocate, type ElementType, sizeOf, type Tensor, type TensorData } from './tensor';

type Element = number | bigint | boolean | string;
type Nested = Element | TensorData | readonly Nested[];

/** What `run` takes for a tensor. A bare typed array has one dimension. */
export type TensorInput =
  { type?: ElementType; shape: readonly number[]; data: TensorData | readonly Element[] } | Nested;

const FORMS = 'Pass { type, shape, data }, a typed array or nested arrays.';
const MAX_RANK = 32;
const ELEMENT_TYPES = Object.keys(ARRAY_OF) as ElementType[];
const TYPE_OF_ELEMENT: Record<string, ElementType> = {
  number: 'float64',
  bigint: 'int64',
  boolean: 'bool',
  string: 'string',
};

/** Reads any of the forms in which a caller may give a tensor. */
export function toTensor(input: unknown): Tensor {
  const { type, shape, data } = describeInput(input);
  checkRank(shape);
  if (!shape.every((length) => Number.isInteger(length) && length >= 0)) {
    throw failure('invalid-input', `[${shape}] is not a shape.`, 'Give whole numbers of 0 or more.');
  }
  if (data.length !== sizeOf(shape)) {
    const reason = `The shape [${shape}] needs ${sizeOf(shape)} elements, but there are ${data.length}.`;
    throw failure('tensor-mismatch', reason, 'Correct the shape or the data.');
  }
  const held = ArrayBuffer.isView(data)
    ? (ELEMENT_TYPES.find((name) => data instanceof ARRAY_OF[name]) ?? 'uint8')
    : typeOfElements(data as Element[]);
  if (!held) throw failure('invalid-input', 'This is not a tensor.', FORMS);
  const wanted = type ?? held;
  if (!ELEMENT_TYPES.includes(wanted)) {
    throw failure(
      'invalid-input',
      `"${wanted}" is not an element type.`,
      suggest(String(wanted), ELEMENT_TYPES, 'types'),
    );
  }
  if (wanted !== 'bool' && ArrayBuffer.isView(data) && data instanceof ARRAY_OF[wanted]) {
    return { type: wanted, shape, data: data as TensorData };
  }
  const elements = wanted.endsWith('int64') && Array.isArray(data) ? data.map(readDigits) : data;
  return { type: wanted, shape, data: convertElements(elements, held, wanted) };
}

function checkRank({ length }: number[]): void {
  if (length > MAX_RANK) throw failure('invalid-input', `This has over ${MAX_RANK} dimensions.`, FORMS);
}

/** A bigint among integers makes it int64, since a float would round it. Among numbers, a string is an error. */
function typeOfElements(data: Element[]): ElementType | undefined {
  const type = ['bigint', 'number'].find((name) => data.some((element) => typeof element === name));
  // JavaScript writes a float such as 1e17 as its digits, which a server reads as a bigint.
  if (type === 'bigint' && data.some((element) => typeof element === 'number' && !Number.isSafeInteger(element)))
    return 'float64';
  return TYPE_OF_ELEMENT[type ?? typeof (data[0] ?? 0)];
}

/** JSON can carry an integer past 2^53 only as text. */
function readDigits(element: Element): Element {
  return typeof element === 'string' && /^-?\d{1,20}$/.test(element) ? BigInt(element) : element;
}

function describeInput(input: unknown): { type?: ElementType; shape: number[]; data: ArrayLike<Element> } {
  if (isList(input) && !Array.isArray(input)) return { shape: [input.length], data: input };
  if ((typeof input) in TYPE_OF_ELEMENT || Array.isArray(input)) return flatten(input as Nested);
  const { type, shape, data } = (input ?? {}) as Partial<Tensor>;
  if (!Array.isArray(shape) || !isList(data)) throw failure('invalid-input', 'This is not a tensor.', FORMS);
  return { type, shape, data };
}

function isList(value: unknown): value is ArrayLike<Element> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

function flatten(nested: Nested): { shape: number[]; data: Element[] } {
  const shape: number[] = [];
  let level: Nested[] = [nested];
  while (level.some(isList)) {
    const length = (level[0] as Nested[] | null)?.length as number;
    if (!level.every((row) => isList(row) && row.length === length)) {
      throw failure('tensor-mismatch', 'The rows differ in length.', 'Pad them to one length.');
    }
    shape.push(length);
    checkRank(shape);
    level = (level as Nested[][]).flatMap((row) => (Array.isArray(row) ? row : Array.from<Nested>(row)));
  }
  return { shape, data: level as Element[] };
}

/** The same values in another element type. Floats may round; anything else is exact or an error. */
export function castTensor<Type extends ElementType>(tensor: Tensor, type: Type): Tensor<Type> {
  if (tensor.type === type) return tensor as Tensor<Type>;
  return { type, shape: tensor.shape, data: convertElements(tensor.data, tensor.type, type) } as Tensor<Type>;
}

function convertElements(source: ArrayLike<Element>, from: ElementType, to: ElementType): TensorData {
  const target = allocate(to, source.length) as Element[];
  const convert = converterTo(to);
  const mayRound = to.startsWith('float');
  for (let i = 0; i < source.length; i++) {
    const converted = convert(source[i] as Element);
    if (converted !== undefined) target[i] = converted;
    if (converted === undefined || (!mayRound && target[i] !== converted)) {
      const reason = `Element ${i} of this ${from} tensor is ${describeValue(source[i])}, which ${to} cannot hold.`;
      const wide = ` Past 2^53, use a ${ARRAY_OF[to].name}, or in JSON { "type": "${to}", shape, data } with the digits in quotes.`;
      throw failure('tensor-mismatch', reason, `Pass ${to} values.${to.endsWith('int64') ? wide : ''}`);
    }
  }
  return target as TensorData;
}

function converterTo(type: ElementType): (value: Element) => Element | undefined {
  if (type === 'string') return (value) => (typeof value === 'string' ? value : undefined);
  const isNumeric = (value: unknown): boolean => ['number', 'bigint', 'boolean'].includes(typeof value);
  if (type === 'bool')
    return (value) => (isNumeric(value) && [0, 1].includes(Number(value)) ? Number(value) : undefined);
  if (type !== 'int64' && type !== 'uint64') return (value) => (isNumeric(value) ? Number(value) : undefined);
  // A number past 2^53 has been rounded already, so it is not the integer that the caller meant.
  return (value) =>
    typeof value === 'bigint' || (isNumeric(value) && Number.isSafeInteger(Number(value))) ? BigInt(value) : undefined;
}
