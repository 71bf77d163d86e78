// What the REST and gRPC forms of the Open Inference Protocol have in common.
import { type ElementType, failure, suggest, type TensorSpec } from '@inferloom/core';
import { version } from '../../../../package.json';
import type { Desk } from '@inferloom/serving/server-context';
import type { Found } from '@inferloom/serving/tensors/servable';

export const DATATYPES: Record<ElementType, string> = {
  bool: 'BOOL',
  uint8: 'UINT8',
  uint16: 'UINT16',
  uint32: 'UINT32',
  uint64: 'UINT64',
  int8: 'INT8',
  int16: 'INT16',
  int32: 'INT32',
  int64: 'INT64',
  float16: 'FP16',
  float32: 'FP32',
  float64: 'FP64',
  string: 'BYTES',
};

const TYPES = new Map(Object.entries(DATATYPES).map(([type, datatype]) => [datatype, type as ElementType]));

export function typeOf(datatype: string): ElementType {
  const type = TYPES.get(datatype);
  if (type) return type;
  const shown = datatype.slice(0, 20);
  throw failure('invalid-input', `There is no datatype "${shown}".`, suggest(shown, [...TYPES.keys()], 'datatypes'));
}

export const serverMetadata = ({ dialect }: Desk) => ({
  name: dialect.serverName ?? 'inferloom',
  version,
  extensions: ['binary_tensor_data'],
});

interface TensorMetadata {
  name: string;
  datatype: string;
  shape: number[];
}

interface ModelMetadata {
  name: string;
  versions: string[];
  platform: string;
  inputs: TensorMetadata[];
  outputs: TensorMetadata[];
}

/** The protocol cannot say that a rank is unknown, so that is `[-1]`. */
function describePort({ name, type, shape = [null] }: TensorSpec & { name: string }): TensorMetadata {
  return { name, datatype: DATATYPES[type], shape: shape.map((side) => side ?? -1) };
}

export function modelMetadata(name: string, { servable, versions }: Found): ModelMetadata {
  return {
    name,
    versions: versions.map(String),
    platform: servable.platform,
    inputs: servable.inputs.map(describePort),
    outputs: servable.outputs.map(describePort),
  };
}

/** Triton's extensions that change what a tensor means. To ignore one would give a wrong answer. */
export function refuseExtensions(parameters: object | undefined): void {
  const name = parameters && ['classification', 'shared_memory_region'].find((key) => key in parameters);
  if (name) throw failure('invalid-input', `The parameter "${name}" is not supported.`, 'Leave it out.');
}
