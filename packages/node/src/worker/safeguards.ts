import { workerData } from 'node:worker_threads';
import type { Engine, OnnxProgram } from '@inferloom/core';
import { mixesItems } from '@inferloom/formats/onnx/mixes-items';
import { withSafeDivision } from '@inferloom/formats/onnx/safe-division';

/**
 * An ONNX Runtime that no input can crash by an overflowing division. On a server, whose batches join strangers'
 * requests, it also takes no batches for a model in which one item can change another's result.
 */
export function safeguarded(engine: Engine<OnnxProgram>): Engine<OnnxProgram> {
  return {
    ...engine,
    async open(program, needs) {
      const session = await engine.open(withSafeDivision(program), needs);
      return workerData?.isServing && session.batched && mixesItems(program) ? { ...session, batched: false } : session;
    },
  };
}
