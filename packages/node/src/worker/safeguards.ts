import { workerData } from 'node:worker_threads';
import type { Engine } from '@inferloom/engines/engine';
import { mixesItems } from '@inferloom/graph/analyses/mixes-items';
import type { GraphModel } from '@inferloom/graph/model';
import { withSafeDivision } from '@inferloom/graph/passes/safe-division';

/** A server's batches join different clients' requests. So it takes none for a model in which one item can change another's result. */
export function keepingClientsApart(engine: Engine<GraphModel>): Engine<GraphModel> {
  return {
    ...engine,
    async open(model, needs) {
      // First, since the compiler may use up the model's file.
      const mixes = workerData?.isServing && model.batched && mixesItems(model.graph);
      const session = await engine.open(model, needs);
      return mixes ? { ...session, batched: false } : session;
    },
  };
}

/** An ONNX Runtime that no input can crash by an overflowing division. */
export const safeguarded = (engine: Engine<GraphModel>): Engine<GraphModel> =>
  keepingClientsApart({
    ...engine,
    open: (model, needs) => engine.open({ ...model, graph: withSafeDivision(model.graph) }, needs),
  });
