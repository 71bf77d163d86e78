// What the REST and gRPC forms of TensorFlow Serving's API have in common.
import type { ElementType } from '@inferloom/core';
import type { VersionState } from '../states';

export const DTYPES: Record<ElementType, { name: string; number: number }> = {
  float32: { name: 'DT_FLOAT', number: 1 },
  float64: { name: 'DT_DOUBLE', number: 2 },
  int32: { name: 'DT_INT32', number: 3 },
  uint8: { name: 'DT_UINT8', number: 4 },
  int16: { name: 'DT_INT16', number: 5 },
  int8: { name: 'DT_INT8', number: 6 },
  string: { name: 'DT_STRING', number: 7 },
  int64: { name: 'DT_INT64', number: 9 },
  bool: { name: 'DT_BOOL', number: 10 },
  uint16: { name: 'DT_UINT16', number: 17 },
  float16: { name: 'DT_HALF', number: 19 },
  uint32: { name: 'DT_UINT32', number: 22 },
  uint64: { name: 'DT_UINT64', number: 23 },
};

export const SIGNATURES_TYPE = 'type.googleapis.com/tensorflow.serving.SignatureDefMap';

export const byName = <Port extends { name: string }, T>(ports: Port[], describe: (port: Port) => T) =>
  Object.fromEntries(ports.map((port) => [port.name, describe(port)]));

/** The body of `GET /v1/models/NAME`. With nothing to tell, the message repeats the code. */
export function describeStates(states: VersionState[]): object {
  const describe = ({ version, state, fault }: VersionState): object => ({
    version: String(version),
    state,
    status: { error_code: fault?.code ?? 'OK', error_message: fault?.message ?? 'OK' },
  });
  return { model_version_status: states.map(describe) };
}
