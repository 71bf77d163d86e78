import { BASIC_OPERATORS } from './basic';
import { BOXES } from './boxes';
import { FUNCTIONS } from './functions';
import { GENERATORS } from './generators';
import { INDEXING } from './indexing';
import { LAYERS } from './layers';
import type { Operator, Operators } from './operator';
import { REDUCTIONS } from './reductions';
import { RESIZE } from './resize';
import { SELECTION } from './selection';
import { SPATIAL } from './spatial';
import { WINDOWS } from './windows';

/** Every operator that is known, by ONNX name. To add one, add an entry to the file of its family. */
export const OPERATORS: Operators = {
  ...BASIC_OPERATORS,
  ...BOXES,
  ...FUNCTIONS,
  ...GENERATORS,
  ...INDEXING,
  ...LAYERS,
  ...REDUCTIONS,
  ...RESIZE,
  ...SELECTION,
  ...SPATIAL,
  ...WINDOWS,
};

export const operatorNamed = (op: string): Operator | undefined =>
  Object.hasOwn(OPERATORS, op) ? OPERATORS[op] : undefined;
