// The operators that deal in functions, variables and lists, and not only in tensors.

import * as g from '@inferloom/graph/build';
import { invalid } from '@inferloom/graph/build';
import { tableOf } from '../tables';
import { runIf, switchOn } from './branches';
import { LISTS } from './lists';
import { runWhile } from './loops';
import { textOf } from './network';
import type { Tensor } from './tensorflow_pb';
import { readTensor } from './tensors';
import { typeName } from './types';
import { type GraphValue, type Handler, tensorIn } from './values';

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
  const value =
    constants.get(tensor) ?? (isText ? { kind: 'texts', texts: tensor.texts.map(textOf) } : readTensor(tensor));
  constants.set(tensor, value);
  return [value];
};

const IDENTITIES = `Identity IdentityN RefIdentity StopGradient PreventGradient Snapshot EnsureShape CheckNumerics
  CheckNumericsV2 GuaranteeConst PlaceholderWithDefault ReadVariableOp`;

/** These run even when an input is untranslated, since their outputs may not depend on it. */
export const ROUTING = tableOf<Handler>({
  [IDENTITIES]: identity,
  'PartitionedCall StatefulPartitionedCall': callFunction,
  'Switch RefSwitch': switchOn,
  'If StatelessIf': runIf,
  'While StatelessWhile': runWhile,
});

export const VARIABLES = 'VarHandleOp VariableV2 Variable';

/** Nothing changes a variable, so its handle is its value. */
export function handlersFor(variable: (node: string) => GraphValue): Map<string, Handler> {
  const read: Handler = ({ node, attributes }) => {
    attributes.ignore('dtype', 'shape', 'shared_name');
    return [variable(node.name)];
  };
  return tableOf(LISTS, {
    [VARIABLES]: read,
    Const: readConstant,
    Placeholder: () => invalid('the outputs need it, but it is not among the feeds'),
    ResourceGather: ({ inputs, attributes }) => {
      attributes.ignore('dtype');
      return [g.gatherBatched(tensorIn(inputs[0]), tensorIn(inputs[1]), attributes.integer('batch_dims', 0))];
    },
  });
}
