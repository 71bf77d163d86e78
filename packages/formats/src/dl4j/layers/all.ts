import { unsupported } from '@inferloom/graph/errors';
import type { Settings } from '../settings';
import { ATTENTION } from './attention';
import { CONVOLUTIONS } from './convolution';
import { DENSE } from './dense';
import type { LayerTranslator, LayerTranslators } from './kind';
import { NORMALISATIONS } from './normalisation';
import { POOLS } from './pooling';
import { PREPROCESSORS } from './preprocessors';
import { RECURRENT } from './recurrent';
import { SPATIAL } from './spatial';
import { VERTICES } from './vertices';
import { WRAPPERS } from './wrappers';

/** By the class's name. */
export const KINDS: LayerTranslators = {
  ...ATTENTION,
  ...CONVOLUTIONS,
  ...DENSE,
  ...NORMALISATIONS,
  ...POOLS,
  ...PREPROCESSORS,
  ...RECURRENT,
  ...SPATIAL,
  ...VERTICES,
  ...WRAPPERS,
};

export const hasTranslator = ({ type }: Settings): boolean => Object.hasOwn(KINDS, type);

export const translatorOf = (settings: Settings): LayerTranslator =>
  hasTranslator(settings) ? (KINDS[settings.type] as LayerTranslator) : unsupported(`the class "${settings.type}"`);
