// Whether a classifier gives logits or probabilities, told from the end of its graph.

import { isRecord, type Postprocessing } from '@inferloom/core';
import { producersOf } from '@inferloom/graph/nodes';
import type { Runnable, TfjsModel } from '../runnable';

type Activation = NonNullable<Postprocessing['activation']>;

interface Operation {
  op: string;
  inputs: string[];
}

/** These pass on the numbers of their first input. The names are ONNX's and TensorFlow's. */
const VIEW =
  /(^|\.)(Identity|Reshape|Flatten|Squeeze|Unsqueeze|ExpandDims|Transpose|Dropout|Cast|(De)?quantizeLinear)$/i;
const PROBABILITY = /(^|\.)(QLinear)?(Softmax|Sigmoid)$/;
/** What comes before one of these has no bearing on the range of its result. */
const LOGITS = /Conv|Gemm|MatMul|^Log/;

/** What is left to apply to the model's first output to make probabilities of it. */
export function missingActivation(runnable: Runnable): Activation {
  if (runnable.format === 'tfjs')
    return runnable.kind === 'graph' ? ofTfjsGraph(runnable) : ofLayer(runnable.json.modelTopology);
  const [output] = runnable.outputs;
  if (!output?.type.startsWith('float')) return 'unknown';
  return traceBack(output.name, producersOf(runnable.graph));
}

/** What `problem_type` in transformers' config.json asks for in place of a softmax. */
export function problemActivation({ problem_type: problem }: Record<string, unknown>): 'none' | 'sigmoid' | undefined {
  if (problem === 'regression') return 'none';
  return problem === 'multi_label_classification' ? 'sigmoid' : undefined;
}

function traceBack(output: string, producers: Map<string, Operation>): Activation {
  // Sets are walked as they grow, and end even on a damaged graph with a cycle.
  const names = new Set([output]);
  let last: Operation | undefined;
  for (const name of names) {
    last = producers.get(name);
    if (last && VIEW.test(last.op)) names.add(last.inputs[0] ?? '');
  }
  if (last && PROBABILITY.test(last.op)) return 'none';

  // Arithmetic on probabilities, such as an ensemble's mean, may or may not give probabilities.
  for (const name of names) {
    const { op = '', inputs = [] } = producers.get(name) ?? {};
    if (PROBABILITY.test(op) || op === 'Exp') return 'unknown';
    if (!LOGITS.test(op)) for (const input of inputs) names.add(input);
  }
  return 'softmax';
}

function ofTfjsGraph({ json }: TfjsModel): Activation {
  const { node } = json.modelTopology as { node: unknown };
  const producers = new Map<string, Operation>();
  for (const { name, op, input } of [node].flat().filter(isRecord)) {
    const inputs = [input ?? []].flat().map((each) => String(each).replace(/:\d+$/, ''));
    // A name that starts with ^ only orders two nodes.
    producers.set(String(name), { op: String(op), inputs: inputs.filter((each) => !each.startsWith('^')) });
  }
  const read = new Set([...producers.values()].flatMap(({ inputs }) => inputs));
  const [end, ...others] = [...producers].filter(
    ([name, { op, inputs }]) => !read.has(name) && inputs[0] && op !== 'NoOp',
  );
  return end && others.length === 0 ? traceBack(end[0], producers) : 'unknown';
}

/** A Keras model lists its layers in the order that they run, and a layer may be a model. */
function ofLayer(topology: unknown): Activation {
  for (let layer = topology; isRecord(layer); ) {
    const { class_name: kind, config, model_config: wrapped } = layer;
    const layers = isRecord(config) ? config.layers : config;
    if (wrapped) layer = wrapped;
    else if (Array.isArray(layers)) layer = layers.findLast((each) => !VIEW.test(each?.class_name));
    else {
      const activation = kind === 'Softmax' ? 'softmax' : isRecord(config) && config.activation;
      if (activation === 'softmax' || activation === 'sigmoid') return 'none';
      return /^(Dense|Conv)/.test(String(kind)) ? 'softmax' : 'unknown';
    }
  }
  return 'unknown';
}
