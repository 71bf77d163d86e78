import { failure, reasonOf, type Session, type Tensor, type Tensors } from '@inferloom/core';
import type { Graph } from '../graph';
import { type GraphModel, graphModel } from '../model';
import { localName, namesOf } from '../nodes';
import { OPSET, raiseOpset } from '../passes/raise-opset';
import { unpackWeights } from '../passes/unpack-weights';
import { type Agreement, compare } from './agreement';
import { Observed } from './calibrate';
import { foldLayers } from './layers';
import { type Layout, layersToRound, rewrite, valuesToRound } from './rewrite';

export interface Samples {
  /** The model's inputs, prepared as they will be in use. These set the ranges. */
  calibration: Tensors[];
  /** These only measure the result. */
  heldOut: Tensors[];
}

export interface Quantised {
  graph: Graph;
  /** How many convolutions and matrix products are in int8. */
  layers: number;
  agreement: Agreement[];
}

/** Folding changes results by rounding alone. */
const SAME_COSINE = 0.9999;

/** Makes an int8 copy of a float model, in ONNX's QDQ form. `engine` is ONNX Runtime, since it must give any value. */
export async function quantise(
  model: GraphModel,
  { calibration, heldOut }: Samples,
  engine: { open(model: GraphModel): Promise<Session> },
  layout: Layout = 'compiled',
): Promise<Quantised> {
  async function using<T>(opened: GraphModel, work: (session: Session) => Promise<T>): Promise<T> {
    const session = await engine.open(opened);
    return work(session).finally(() => session.dispose());
  }
  const floats = unpackWeights(model.graph);
  refuseQuantised(floats);
  const { graph, layers: all } = foldLayers(raiseOpset(floats));
  const layers = layersToRound(all, layout);
  if (layers.length === 0) {
    const reason = 'The model has no dense convolution or matrix product by float32 weights.';
    throw failure('unsupported-model', reason, 'Use it as it is, or export it in float32.');
  }
  const names = valuesToRound(graph, layers, layout);
  const observed = new Map(names.map((name) => [name, new Observed()]));

  return using(model, async (original) => {
    await checkUnchanged(using(graphModel(graph), (folded) => compare(original, folded, calibration.slice(0, 1))));
    const inner = names.filter((name) => !model.inputs.some((port) => port.name === name));
    await using(graphModel(withOutputs(graph, inner)), async (probe) => {
      for (const sample of calibration) {
        const values = { ...sample, ...(inner.length > 0 && (await probe.run(sample, inner))) };
        for (const [name, seen] of observed) seen.add(values[name] as Tensor<'float32'>);
      }
    });
    const result = rewrite(graph, layers, observed);
    const agreement = await using(graphModel(result), (copy) => compare(original, copy, heldOut));
    return { graph: result, layers: layers.length, agreement };
  });
}

/** A copy that gives these float values too. */
function withOutputs(graph: Graph, names: string[]): Graph {
  const added = names.filter((name) => !namesOf(graph.outputs).includes(name));
  return { ...graph, outputs: [...graph.outputs, ...added.map((name) => ({ name, type: 'float32' as const }))] };
}

function refuseQuantised({ nodes }: Graph): void {
  const found = nodes.map(localName).find((op) => /QuantizeLinear|^QLinear|Integer$/i.test(op));
  if (found)
    throw failure('unsupported-model', `The model is quantised already: it has ${found}.`, 'Name the float model.');
}

async function checkUnchanged(comparison: Promise<Agreement[]>): Promise<void> {
  const remedy = `Export the model at opset ${OPSET} or later.`;
  const agreement = await comparison.catch((thrown) => {
    throw failure('unsupported-model', `The model does not run at opset ${OPSET}: ${reasonOf(thrown)}`, remedy, thrown);
  });
  const changed = agreement.find(({ leastCosine }) => leastCosine < SAME_COSINE);
  if (changed) throw failure('unsupported-model', `At opset ${OPSET}, the output "${changed.output}" changes.`, remedy);
}
