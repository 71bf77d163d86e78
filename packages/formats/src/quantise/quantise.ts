import {
  type Engine,
  failure,
  type OnnxProgram,
  reasonOf,
  type Session,
  type Tensor,
  type Tensors,
} from '@inferloom/core';
import type { ReadModel } from '../format';
import { Draft } from '../onnx/draft';
import { writeNotes } from '../onnx/notes';
import { OPSET, raiseOpset } from '../onnx/opset';
import { unpackWeights } from '../onnx/unpack-weights';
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
  program: OnnxProgram;
  /** How many convolutions and matrix products are in int8. */
  layers: number;
  agreement: Agreement[];
}

/** Folding changes results by rounding alone. */
const SAME_COSINE = 0.9999;

/** Makes an int8 copy of a float model, in ONNX's QDQ form. `engine` is ONNX Runtime, since it must give any value. */
export async function quantise(
  { program, ...notes }: Omit<ReadModel, 'program'> & { program: OnnxProgram },
  { calibration, heldOut }: Samples,
  engine: Pick<Engine<OnnxProgram>, 'open'>,
  layout: Layout = 'compiled',
): Promise<Quantised> {
  async function using<T>(opened: OnnxProgram, work: (session: Session) => Promise<T>): Promise<T> {
    const session = await engine.open(opened);
    return work(session).finally(() => session.dispose());
  }
  const draft = new Draft(unpackWeights(program));
  refuseQuantised(draft);
  raiseOpset(draft);
  const layers = layersToRound(foldLayers(draft), layout);
  if (layers.length === 0) {
    const reason = 'The model has no dense convolution or matrix product by float32 weights.';
    throw failure('unsupported-model', reason, 'Use it as it is, or export it in float32.');
  }
  const names = valuesToRound(draft, layers, layout);
  const observed = new Map(names.map((name) => [name, new Observed()]));

  return using(program, async (original) => {
    await checkUnchanged(using(draft.toProgram(), (folded) => compare(original, folded, calibration.slice(0, 1))));
    const inner = names.filter((name) => !program.inputs.some((port) => port.name === name));
    await using(draft.toProgram(inner), async (probe) => {
      for (const sample of calibration) {
        const values = { ...sample, ...(inner.length > 0 && (await probe.run(sample, inner))) };
        for (const [name, seen] of observed) seen.add(values[name] as Tensor<'float32'>);
      }
    });
    rewrite(draft, layers, observed);
    writeNotes(draft.model, notes);
    const result = draft.toProgram();
    const agreement = await using(result, (copy) => compare(original, copy, heldOut));
    return { program: result, layers: layers.length, agreement };
  });
}

function refuseQuantised({ graph }: Draft): void {
  const found = graph.node.find(({ opType }) => /QuantizeLinear|^QLinear|Integer$/i.test(opType));
  if (found)
    throw failure(
      'unsupported-model',
      `The model is quantised already: it has ${found.opType}.`,
      'Name the float model.',
    );
}

async function checkUnchanged(comparison: Promise<Agreement[]>): Promise<void> {
  const remedy = `Export the model at opset ${OPSET} or later.`;
  const agreement = await comparison.catch((thrown) => {
    throw failure('unsupported-model', `The model does not run at opset ${OPSET}: ${reasonOf(thrown)}`, remedy, thrown);
  });
  const changed = agreement.find(({ leastCosine }) => leastCosine < SAME_COSINE);
  if (changed) throw failure('unsupported-model', `At opset ${OPSET}, the output "${changed.output}" changes.`, remedy);
}
