import { BASIC_OPERATORS } from './basic';
import { BOXES } from './boxes';
import { CONVOLUTIONS } from './convolutions';
import { EINSUM } from './einsum';
import { FUNCTIONS } from './functions';
import { GENERATORS } from './generators';
import { GRID_SAMPLE } from './grid-sample';
import { INDEXING } from './indexing';
import { INTEGERS } from './integers';
import { LAYERS } from './layers';
import { NORMALISATIONS } from './normalisations';
import type { Operator, Operators } from './operator';
import { POOLS } from './pools';
import { QUANTISATION } from './quantisation';
import { REDUCTIONS } from './reductions';
import { RESIZE } from './resize';
import { SELECTION } from './selection';
import { SPATIAL } from './spatial';

/** Every operator that is known, by ONNX name. To add one, add an entry to the file of its family. */
export const OPERATORS: Operators = {
  ...BASIC_OPERATORS,
  ...BOXES,
  ...CONVOLUTIONS,
  ...EINSUM,
  ...FUNCTIONS,
  ...GENERATORS,
  ...GRID_SAMPLE,
  ...INDEXING,
  ...INTEGERS,
  ...LAYERS,
  ...NORMALISATIONS,
  ...POOLS,
  ...QUANTISATION,
  ...REDUCTIONS,
  ...RESIZE,
  ...SELECTION,
  ...SPATIAL,
};

export const operatorNamed = (op: string): Operator | undefined =>
  Object.hasOwn(OPERATORS, op) ? OPERATORS[op] : undefined;
