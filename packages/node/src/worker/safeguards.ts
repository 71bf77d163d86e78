import { workerData } from 'node:worker_threads';
import type { Engine } from '@inferloom/engines/engine';
import { mixesItems } from '@inferloom/graph/analyses/mixes-items';
import type { GraphModel } from '@inferloom/graph/model';
import { withSafeDivision } from '@inferloom/graph/passes/safe-division';

/**
 * An ONNX Runtime that no input can crash by an overflowing division. On a server, whose batches join different clients'
 * requests, it also takes no batches for a model in which one item can change another's result.
 */
export function safeguarded(engine: Engine<GraphModel>): Engine<GraphModel> {
  return {
    ...engine,
    async open(model, needs) {
      const session = await engine.open({ ...model, graph: withSafeDivision(model.graph) }, needs);
      return workerData?.isServing && session.batched && mixesItems(model.graph)
        ? { ...session, batched: false }
        : session;
    },
  };
}
