import { tableOf } from '../../tables';
import { ACTIVATIONS } from './activations';
import { ARITHMETIC } from './arithmetic';
import { BLOCKS } from './blocks';
import { CONVOLUTION } from './convolution';
import { DETECTION } from './detection';
import { INTERPOLATION } from './interpolation';
import { ITERATOR } from './iterator';
import { NORMALISATION } from './normalisation';
import { POOLING } from './pooling';
import { PRIORS } from './priors';
import { RECURRENT } from './recurrent';
import { REDUCTION } from './reduction';
import { SHAPES } from './shapes';
import { SLICING } from './slicing';
import { TEXT } from './text';

export const TRANSLATORS = tableOf(
  ACTIVATIONS,
  ARITHMETIC,
  BLOCKS,
  CONVOLUTION,
  DETECTION,
  INTERPOLATION,
  ITERATOR,
  NORMALISATION,
  POOLING,
  PRIORS,
  RECURRENT,
  REDUCTION,
  SHAPES,
  SLICING,
  TEXT,
);
