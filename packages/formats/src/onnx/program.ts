import { fromBinary, toBinary } from '@bufbuild/protobuf';
import type { OnnxProgram } from '@inferloom/core';
import { type Model, ModelSchema } from './onnx_pb';

// Registered, since each bundle has its own copy of this module. Being hidden, it is left out of copies.
const MODEL = Symbol.for('inferloom.onnx');

/**
 * A program that keeps its decoded model, and encodes it only when an engine reads `bytes`. The compiler never does,
 * which saves several copies of every weight. `file` is the model's encoding, where there is one already.
 */
export function programOf(model: Model, parts: Omit<OnnxProgram, 'format' | 'bytes'>, file?: Uint8Array): OnnxProgram {
  let bytes = file;
  const program = {
    format: 'onnx' as const,
    ...parts,
    get bytes() {
      bytes ??= toBinary(ModelSchema, model);
      return bytes;
    },
  };
  return Object.defineProperty(program, MODEL, { value: model });
}

/** Its weights may be views of the file, and the next engine reads them too, so nothing in it may be changed. */
export function modelOf(program: OnnxProgram): Model {
  return (program as { [MODEL]?: Model })[MODEL] ?? fromBinary(ModelSchema, program.bytes);
}
