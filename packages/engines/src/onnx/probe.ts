import { type Engine, failure, type OnnxProgram, reasonOf } from '@inferloom/core';

/** The file, function and condition that a native message opens with. */
const CPP_CONTEXT = /^.*( was false\.| FAIL :) (?=.)/s;

/**
 * ONNX Runtime starts a provider with its first session. Opening a trivial one first tells a
 * backend that is missing from a model that is at fault.
 */
export async function probe(
  engine: Engine<OnnxProgram>,
  provider: string,
  remedy: string,
  whileOpen?: () => void,
): Promise<void> {
  const { GraphBuilder } = await import('@inferloom/formats/onnx/graph-builder');
  const graph = new GraphBuilder();
  graph.output('y', graph.input('x', [1]), [1]);
  try {
    const session = await engine.open(graph.finish());
    try {
      whileOpen?.();
    } finally {
      await session.dispose();
    }
  } catch (thrown) {
    throw failure(
      'backend-unavailable',
      `ONNX Runtime could not start on ${provider}: ${reasonOf(thrown).replace(CPP_CONTEXT, '')}`,
      remedy,
      thrown,
    );
  }
}
