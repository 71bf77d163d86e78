// What the REST and gRPC forms of TensorFlow Serving's API have in common.
import type { Port } from '@inferloom/core';
import type { VersionState } from '../states';

/** Each type's name and number, and the field of a TensorProto that lists its values. */
export const DTYPES = {
  float32: { name: 'DT_FLOAT', number: 1, list: 'floats' },
  float64: { name: 'DT_DOUBLE', number: 2, list: 'doubles' },
  int32: { name: 'DT_INT32', number: 3, list: 'ints' },
  uint8: { name: 'DT_UINT8', number: 4, list: 'ints' },
  int16: { name: 'DT_INT16', number: 5, list: 'ints' },
  int8: { name: 'DT_INT8', number: 6, list: 'ints' },
  string: { name: 'DT_STRING', number: 7, list: 'strings' },
  int64: { name: 'DT_INT64', number: 9, list: 'int64s' },
  bool: { name: 'DT_BOOL', number: 10, list: 'bools' },
  uint16: { name: 'DT_UINT16', number: 17, list: 'ints' },
  float16: { name: 'DT_HALF', number: 19, list: 'halves' },
  uint32: { name: 'DT_UINT32', number: 22, list: 'uint32s' },
  uint64: { name: 'DT_UINT64', number: 23, list: 'uint64s' },
} as const;

export const SIGNATURES_TYPE = 'type.googleapis.com/tensorflow.serving.SignatureDefMap';

export const byName = <T>(ports: Port[], describe: (port: Port) => T): Record<string, T> =>
  Object.fromEntries(ports.map((port) => [port.name, describe(port)]));

/** The body of `GET /v1/models/NAME`. With no error, both the code and the message are "OK". */
export function describeStates(states: VersionState[]): object {
  const describe = ({ version, state, fault }: VersionState): object => ({
    version: String(version),
    state,
    status: { error_code: fault?.code ?? 'OK', error_message: fault?.message ?? 'OK' },
  });
  return { model_version_status: states.map(describe) };
}
