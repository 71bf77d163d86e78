// What the REST and gRPC forms of the Open Inference Protocol have in common.

import { ARRAY_OF, type ElementType, type Port, suggest } from '@inferloom/core';
import { badRequest, datatypeOf, type FoundModel, type ServerContext } from '@inferloom/serving';
import { version } from '../../../../package.json';

const TYPES = new Map(
  (Object.keys(ARRAY_OF) as ElementType[]).concat('string').map((type) => [datatypeOf(type), type]),
);

export function typeOf(datatype: string): ElementType {
  const type = TYPES.get(datatype);
  if (type) return type;
  const shown = datatype.slice(0, 20);
  throw badRequest(`There is no datatype "${shown}".`, suggest(shown, [...TYPES.keys()], 'datatypes'));
}

export const serverMetadata = ({ overrides }: ServerContext) => ({
  name: overrides.serverName ?? 'inferloom',
  version,
  extensions: ['binary_tensor_data'],
});

/** The protocol cannot say that a rank is unknown, so that is `[-1]`. */
function describePort({ name, type, shape = [null] }: Port) {
  return { name, datatype: datatypeOf(type), shape: shape.map((side) => side ?? -1) };
}

export function modelMetadata(name: string, { servable, versions }: FoundModel) {
  return {
    name,
    versions: versions.map((each) => String(each.version)),
    platform: servable.platform,
    inputs: servable.inputs.map(describePort),
    outputs: servable.outputs.map(describePort),
  };
}

/** Triton's extensions that change what a tensor means. To ignore one would give a wrong answer. */
export function rejectExtensions(parameters: object | undefined): void {
  const name = parameters && ['classification', 'shared_memory_region'].find((key) => key in parameters);
  if (name) throw badRequest(`The parameter "${name}" is not supported.`, 'Leave it out.');
}
