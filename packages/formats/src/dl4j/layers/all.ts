import { unsupported } from '@inferloom/graph/errors';
import { tableOf } from '../../tables';
import type { Settings } from '../settings';
import { ATTENTION } from './attention';
import { CONVOLUTIONS } from './convolution';
import { DENSE } from './dense';
import { NORMALISATIONS } from './normalisation';
import { POOLS } from './pooling';
import { PREPROCESSORS } from './preprocessors';
import { RECURRENT } from './recurrent';
import { SPATIAL } from './spatial';
import type { LayerTranslator } from './translator';
import { VERTICES } from './vertices';
import { WRAPPERS } from './wrappers';

/** By the class's name. */
export const TRANSLATORS = tableOf(
  ATTENTION,
  CONVOLUTIONS,
  DENSE,
  NORMALISATIONS,
  POOLS,
  PREPROCESSORS,
  RECURRENT,
  SPATIAL,
  VERTICES,
  WRAPPERS,
);

export const translatorOf = (settings: Settings): LayerTranslator =>
  TRANSLATORS.get(settings.type) ?? unsupported(`the class "${settings.type}"`);
