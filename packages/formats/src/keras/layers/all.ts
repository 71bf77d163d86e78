import { ACTIVATIONS } from './activations';
import { ARITHMETIC_OPS } from './arithmetic-ops';
import { ATTENTION } from './attention';
import type { Translator } from './call';
import { CATEGORIES } from './categories';
import { CONVOLUTION } from './convolution';
import { CORE } from './core';
import { DENSE } from './dense';
import { MERGING } from './merging';
import { MOVING_OPS } from './moving-ops';
import { NORMALISATION } from './normalisation';
import { RECURRENT } from './recurrent';
import { RESHAPING } from './reshaping';

const LAYERS = [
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
];

export const TRANSLATORS = new Map<string, Translator>([
  ...LAYERS.flatMap((family) => Object.entries(family)),
  ...[...ARITHMETIC_OPS, ...MOVING_OPS].flatMap(([names, translator]) =>
    names.split(' ').map((name) => [`${/^[A-Z]/.test(name) ? 'ops' : 'tf'}.${name}`, translator] as const),
  ),
]);
