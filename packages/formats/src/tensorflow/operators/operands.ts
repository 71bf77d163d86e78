import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';
import type { LayerInputs } from '../../layer-inputs';
import type { NodeAttributes } from '../attributes';

export interface Operands extends LayerInputs {
  attributes: NodeAttributes;
}

export type Operator = (operands: Operands) => Value | Value[];
export type Operators = Record<string, Operator>;

/** The one number that a tensor is known to hold throughout. */
export function fillOf(x: Value): number | undefined {
  if (x.node?.op === 'Expand') return fillOf(x.node.inputs[0] as Value);
  if (!g.isConstant(x)) return undefined;
  const elements = x.data;
  for (let i = 1; i < elements.length; i++) if (elements[i] !== elements[0]) return undefined;
  return elements[0];
}
