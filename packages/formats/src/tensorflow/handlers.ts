// The operators that deal in functions, variables and lists, and not only in tensors.
import { invalid } from '@inferloom/graph/errors';
import { runIf, switchOn } from './branches';
import { type GraphValue, type Handler, tensorIn } from './held';
import { LISTS } from './lists';
import { runWhile } from './loops';
import { textOf } from './network';
import { translateOperator } from './operators/all';
import type { Tensor } from './tensorflow_pb';
import { readTensor } from './tensors';
import { typeName } from './types';

export type Handlers = Record<string, Handler>;

const identity: Handler = ({ inputs, attributes }) => {
  attributes.ignore('dtype', 'shape', 'message');
  return inputs;
};

const callFunction: Handler = ({ inputs, attributes, routine, run }) => run(routine(attributes.function('f')), inputs);

/** A function's constants are the same each time that it is inlined. */
const constants = new WeakMap<Tensor, GraphValue>();

export const readConstant: Handler = ({ attributes }) => {
  attributes.ignore('dtype');
  const tensor = attributes.tensor('value');
  const isText = typeName(tensor.type) === 'string';
  const held =
    constants.get(tensor) ?? (isText ? { kind: 'texts', texts: tensor.texts.map(textOf) } : readTensor(tensor));
  constants.set(tensor, held);
  return [held];
};

const IDENTITIES = `Identity IdentityN RefIdentity StopGradient PreventGradient Snapshot EnsureShape CheckNumerics
  CheckNumericsV2 GuaranteeConst PlaceholderWithDefault ReadVariableOp`.split(/\s+/);

/** These run even when an input has been refused, since their outputs may not depend on it. */
export const ROUTING: Handlers = {
  ...Object.fromEntries(IDENTITIES.map((op) => [op, identity])),
  PartitionedCall: callFunction,
  StatefulPartitionedCall: callFunction,
  Switch: switchOn,
  RefSwitch: switchOn,
  If: runIf,
  StatelessIf: runIf,
  While: runWhile,
  StatelessWhile: runWhile,
};

export const VARIABLES = ['VarHandleOp', 'VariableV2', 'Variable'];

/** Nothing changes a variable, so its handle is its value. */
export function handlersFor(variable: (node: string) => GraphValue): Handlers {
  const read: Handler = ({ node, attributes }) => {
    attributes.ignore('dtype', 'shape', 'shared_name');
    return [variable(node.name)];
  };
  return {
    ...LISTS,
    ...Object.fromEntries(VARIABLES.map((op) => [op, read])),
    Const: readConstant,
    Placeholder: () => invalid('the outputs need it, but it is not among the feeds'),
    ResourceGather: ({ inputs, attributes }) => {
      attributes.ignore('dtype');
      const batch = attributes.integer('batch_dims', 0);
      return translateOperator('Gather', inputs.map(tensorIn), { batch_dims: batch });
    },
  };
}
