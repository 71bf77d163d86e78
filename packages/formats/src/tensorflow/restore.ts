import * as g from '@inferloom/graph/build';
import { invalid } from '@inferloom/graph/build';
import { tableOf } from '../tables';
import { readConstant, VARIABLES } from './handlers';
import { Interpreter } from './interpreter';
import type { Network } from './network';
import type { GraphValue, Handler } from './values';

export type Saved = Extract<GraphValue, { kind: 'saved' }>;

const textsIn = (value: GraphValue | undefined): string[] =>
  value?.kind === 'texts' ? value.texts : invalid('it names no tensors');

/**
 * Finds where each variable is in the checkpoint, by following the part of the graph that restores them. That serves
 * both versions of TensorFlow, though they name the entries quite differently.
 */
export function findSaved(network: Network, restore: string, bytes: number): Map<string, Saved> {
  const found = new Map<string, Saved>();
  const assign: Handler = ({ inputs: [variable, saved] }) => {
    if (variable?.kind === 'variable' && saved?.kind === 'saved') found.set(variable.node, saved);
    return [];
  };
  const variable: Handler = ({ node }) => [{ kind: 'variable', node: node.name }];
  const fileName: Handler = () => [{ kind: 'texts', texts: [] }];
  const handlers = tableOf<Handler>({
    [VARIABLES]: variable,
    Const: readConstant,
    Placeholder: fileName,
    'Assign AssignVariableOp': assign,
    RestoreV2: ({ inputs: [, keys, slices] }) =>
      // TensorFlow leaves out repeats of a list's last string.
      textsIn(keys).map((key, at) => ({
        kind: 'saved',
        key,
        slice: textsIn(slices)[at] ?? textsIn(slices).at(-1) ?? '',
      })),
  });
  const routine = { nodes: network.nodes, parameters: [], results: [], effects: [restore] };
  new Interpreter(network, handlers, new g.Budget(bytes)).run(routine, []);
  return found;
}
