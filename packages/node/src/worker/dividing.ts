import type { Engine, OnnxProgram } from '@inferloom/core';
import { withSafeDivision } from '@inferloom/formats/onnx/safe-division';

/** An ONNX Runtime that no input's integers can crash by an overflowing division. */
export function dividingSafely(engine: Engine<OnnxProgram>): Engine<OnnxProgram> {
  return { ...engine, open: (program, needs) => engine.open(withSafeDivision(program), needs) };
}
