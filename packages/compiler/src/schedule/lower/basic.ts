// The rules that every page downloads with the compiler: enough for a plain convolutional network.
import type { Graph } from '@inferloom/graph/graph';
import { BASIC_REFERENCE } from '../../program/reference';
import { ELEMENTWISE } from './elementwise';
import { LAYOUT } from './layout';
import { type Lowerings, lowerBy, type Rules } from './values';
import { WINDOWS } from './windows';

const BASIC_LOWERINGS: Lowerings = { ...WINDOWS, ...ELEMENTWISE, ...LAYOUT };

export const BASIC: Rules = {
  lower: (node) => lowerBy(BASIC_LOWERINGS, node),
  operators: BASIC_REFERENCE,
};

/** Whether the full rules would do no better. */
export const covers = (graph: Graph): boolean =>
  graph.nodes.every(({ op }) => op === 'Shape' || Object.hasOwn(BASIC_LOWERINGS, op));
