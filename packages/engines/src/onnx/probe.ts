import { failure, reasonOf } from '@inferloom/core';
import { GraphBuilder } from '@inferloom/graph/builder';
import type { GraphModel } from '@inferloom/graph/model';
import type { Engine } from '../engine';

/** The file, function and condition that a native message opens with. */
const CPP_CONTEXT = /^.*( was false\.| FAIL :) (?=.)/s;

/**
 * ONNX Runtime starts a provider with its first session. Opening a trivial one first tells a
 * backend that is missing from a model that is at fault.
 */
export async function probe(
  engine: Engine<GraphModel>,
  provider: string,
  remedy: string,
  whileOpen?: () => void,
): Promise<void> {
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
