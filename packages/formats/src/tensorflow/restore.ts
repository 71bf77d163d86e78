import { Budget } from '@inferloom/graph/build/budget';
import { invalid } from '@inferloom/graph/errors';
import { type Handlers, readConstant, VARIABLES } from './handlers';
import type { GraphValue, Handler } from './held';
import { Interpreter } from './interpreter';
import type { Network } from './network';

export type Saved = Extract<GraphValue, { kind: 'saved' }>;

const textsIn = (held: GraphValue | undefined): string[] =>
  held?.kind === 'texts' ? held.texts : invalid('it names no tensors');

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
  const handlers: Handlers = {
    ...Object.fromEntries(VARIABLES.map((op) => [op, variable])),
    Const: readConstant,
    Placeholder: fileName,
    Assign: assign,
    AssignVariableOp: assign,
    RestoreV2: ({ inputs: [, keys, slices] }) =>
      // A list whose last text repeats may stop early.
      textsIn(keys).map((key, at) => ({
        kind: 'saved',
        key,
        slice: textsIn(slices)[at] ?? textsIn(slices).at(-1) ?? '',
      })),
  };
  const routine = { nodes: network.nodes, parameters: [], results: [], effects: [restore] };
  new Interpreter(network, handlers, new Budget(bytes)).run(routine, []);
  return found;
}
