import { concat } from './concat';
import { cast, reshape } from './convert';
import { argmax, columns } from './read-rows';

/** The tensor steps that load on demand. */
export const arraySteps = [concat, cast, reshape, argmax, columns];
export type ArrayStep = (typeof arraySteps)[number];
