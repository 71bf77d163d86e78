import { tableOf } from '../../tables';
import { ACTIVATIONS } from './activations';
import { ARITHMETIC_OPS } from './arithmetic-ops';
import { ATTENTION } from './attention';
import { CATEGORIES } from './categories';
import { CONVOLUTION } from './convolution';
import { CORE } from './core';
import { DENSE } from './dense';
import { MERGING } from './merging';
import { MOVING_OPS } from './moving-ops';
import { NORMALISATION } from './normalisation';
import { RECURRENT } from './recurrent';
import { RESHAPING } from './reshaping';

const OPERATIONS = tableOf(ARITHMETIC_OPS, MOVING_OPS);

/** By the layer's type. An operation's is `ops.` and a class of `keras.ops`, or `tf.` and a function of TensorFlow. */
export const TRANSLATORS = tableOf(
  ACTIVATIONS,
  ATTENTION,
  CATEGORIES,
  CONVOLUTION,
  CORE,
  DENSE,
  MERGING,
  NORMALISATION,
  RECURRENT,
  RESHAPING,
);
for (const [name, translator] of OPERATIONS)
  TRANSLATORS.set(`${/^[A-Z]/.test(name) ? 'ops' : 'tf'}.${name}`, translator);
