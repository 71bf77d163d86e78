import { concat } from './concat';
import { cast, reshape } from './convert';
import { argmax, columns } from './read-rows';
import { sigmoid } from './sigmoid';
import { toImage } from './to-image';

/** The tensor steps that load on demand. */
export const arraySteps = [concat, cast, reshape, argmax, columns, sigmoid, toImage];
export type ArrayStep = (typeof arraySteps)[number];
