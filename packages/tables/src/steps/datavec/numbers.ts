import { type Action, addColumn, mapColumn, type Readers } from './action';
import { type Cell, type Column, isValid, toDouble, toInteger, toText } from './cells';
import { asInteger, asNumber, invalidProcess, type Spec } from './spec';

/** One of Java's number types. The operators below work on a number or a bigint alike, so both are typed as `number`. */
export interface Arithmetic {
  read(cell: Cell, column: Column): number;
  /** Reads one from the process. */
  saved(value: unknown): number | undefined;
  round(value: number): number;
}

const decimal = (round: (value: number) => number): Arithmetic => ({
  read: (cell, column) => round(toDouble(cell, column)),
  saved: (value) => (asNumber(value) === undefined ? undefined : round(asNumber(value) as number)),
  round,
});

const integer = (bits: 32 | 64): Arithmetic =>
  ({
    read: (cell: Cell, column: Column) => toInteger(cell, column, bits),
    saved: asInteger,
    round: (value: bigint) => BigInt.asIntN(bits, value),
  }) as unknown as Arithmetic;

export const ARITHMETIC = {
  Double: decimal(Number),
  Float: decimal(Math.fround),
  Integer: integer(32),
  Long: integer(64),
};
type NumberType = keyof typeof ARITHMETIC;

export function savedNumber(spec: Spec, key: string, { saved }: Arithmetic): number {
  const value = saved(spec.raw(key));
  if (value === undefined) throw invalidProcess(`${spec.type} needs a number of its type as "${key}".`);
  return value;
}

type Operator = (a: number, b: number) => number;

const BETWEEN_COLUMNS: Record<string, Operator> = {
  Add: (a, b) => a + b,
  Subtract: (a, b) => a - b,
  Multiply: (a, b) => a * b,
  Divide: (a, b) => a / b,
  Modulus: (a, b) => a % b,
};

const WITH_SCALAR: Record<string, Operator> = {
  ...BETWEEN_COLUMNS,
  ReverseSubtract: (a, b) => b - a,
  ReverseDivide: (a, b) => b / a,
  // biome-ignore-start lint/complexity/useMathMinMax: those take no bigint
  ScalarMin: (a, b) => (b < a ? b : a),
  ScalarMax: (a, b) => (b > a ? b : a),
  // biome-ignore-end lint/complexity/useMathMinMax: as above
};

const SAME_IN_JAVA = [
  'abs',
  'acos',
  'asin',
  'atan',
  'ceil',
  'cos',
  'cosh',
  'exp',
  'floor',
  'log',
  'log10',
  'sin',
  'sinh',
  'sqrt',
  'tan',
  'tanh',
] as const;
const FUNCTIONS = {
  ...Object.fromEntries(SAME_IN_JAVA.map((name) => [name.toUpperCase(), Math[name]])),
  SIGNUM: Math.sign,
};

function readersFor(type: NumberType): Readers {
  const arithmetic = ARITHMETIC[type];
  const { read, round } = arithmetic;
  return {
    [`ConvertTo${type}`]: (spec, columns) => mapColumn(spec, columns, { type }, read),
    [`${type}MathOpTransform`](spec, columns) {
      const [operate, scalar] = [spec.choice('mathOp', WITH_SCALAR), savedNumber(spec, 'scalar', arithmetic)];
      return mapColumn(spec, columns, { type }, (cell, column) => round(operate(read(cell, column), scalar)));
    },
    [`${type}ColumnsMathOpTransform`](spec, columns) {
      const [operate, names] = [spec.choice('mathOp', BETWEEN_COLUMNS), spec.texts('columns')];
      if (names.length < 2) throw invalidProcess(`${spec.type} needs two columns or more.`);
      return addColumn(spec, columns, { type }, { names, read }, (values) =>
        values.reduce((a, b) => round(operate(a, b))),
      );
    },
  };
}

/** A column that has the type already keeps its bounds. */
function mapDecimals(
  spec: Spec,
  columns: Column[],
  type: 'Double' | 'Float',
  change: (value: number) => number,
): Action {
  const { read, round } = ARITHMETIC[type];
  const isSame = columns.some((column) => column.name === spec.text('columnName') && column.type === type);
  return mapColumn(spec, columns, isSame ? undefined : { type }, (cell, column) => round(change(read(cell, column))));
}

/** These turn NaN into 0. */
const rescale = (spec: Spec, columns: Column[], bounds: Partial<Column>, change: (value: number) => number): Action =>
  mapColumn(spec, columns, { type: 'Double', ...bounds }, (cell, column) => {
    const value = toDouble(cell, column);
    return Number.isNaN(value) ? 0 : change(value);
  });

const replaceUnless =
  (isKept: (cell: Cell, column: Column) => boolean): Readers[string] =>
  (spec, columns) => {
    const value = spec.integer('value');
    return mapColumn(spec, columns, undefined, (cell, column) => (isKept(cell, column) ? cell : value));
  };

export const NUMBER_TRANSFORMS: Readers = {
  ...Object.assign({}, ...(Object.keys(ARITHMETIC) as NumberType[]).map(readersFor)),
  DoubleMathFunctionTransform: (spec, columns) =>
    mapDecimals(spec, columns, 'Double', spec.choice('mathFunction', FUNCTIONS)),
  FloatMathFunctionTransform: (spec, columns) =>
    mapDecimals(spec, columns, 'Float', spec.choice('mathFunction', FUNCTIONS)),
  MinMaxNormalizer(spec, columns) {
    const [min, least, most] = [spec.number('min'), spec.number('newMin'), spec.number('newMax')];
    const ratio = (most - least) / (spec.number('max') - min);
    return rescale(spec, columns, { least, most }, (value) => ratio * (value - min) + least);
  },
  Log2Normalizer(spec, columns) {
    const [min, mean, factor] = [spec.number('columnMin'), spec.number('columnMean'), spec.number('scalingFactor')];
    return rescale(spec, columns, { least: 0 }, (value) => factor * Math.log2((value - min) / (mean - min) + 1));
  },
  StandardizeNormalizer(spec, columns) {
    const [mean, deviation] = [spec.number('mean'), spec.number('stdev')];
    return mapDecimals(spec, columns, 'Double', (value) => (value - mean) / deviation);
  },
  SubtractMeanNormalizer(spec, columns) {
    const mean = spec.number('mean');
    return mapDecimals(spec, columns, 'Double', (value) => value - mean);
  },
  ParseDoubleTransform: (_, columns) => ({
    columns: columns.map((column) => (column.type === 'String' ? { name: column.name, type: 'Double' } : column)),
    apply: (row) => row.map((cell, i) => (typeof cell === 'string' ? toDouble(cell, columns[i] as Column) : cell)),
  }),
  ReplaceEmptyIntegerWithValueTransform: replaceUnless((cell, column) => toText(cell, column) !== ''),
  ReplaceInvalidWithIntegerTransform: replaceUnless(isValid),
};
