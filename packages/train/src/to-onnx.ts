// A trained network as an ONNX file that takes a table's columns as they are.
import { withNotes } from '@inferloom/formats/metadata/notes';
import { writeOnnx } from '@inferloom/formats/onnx/write';
import { GraphBuilder } from '@inferloom/graph/builder';
import { onnxCodeOf } from '@inferloom/graph/element-types';
import { removeDeadCode } from '@inferloom/graph/passes/dead-code';
import type { Missing } from './batch';
import type { Categories, Encoding, Scaling } from './encoding';
import { LABEL_KEY, MISSING_KEY } from './metadata';
import { type Layer, layersOf } from './network';
import type { Activation, Settings } from './settings';
import type { Target } from './target';

const ROWS = 'rows';
const ENCODER = 'ai.onnx.ml.LabelEncoder';
/** The first version whose LabelEncoder takes these attributes, so that old runtimes load the file too. */
const ML_DOMAIN = { 'ai.onnx.ml': 2 };
const ACTIVATIONS: Record<Activation, string> = { relu: 'Relu', tanh: 'Tanh', sigmoid: 'Sigmoid' };

const outputsOf = ({ task }: Target): string[] => (task === 'regression' ? ['value'] : ['label', 'probabilities']);

/**
 * The model's input for each column. One that has an output's name gets an underscore after it, which `inferloom run`
 * ignores when it looks for the column.
 */
export function inputNamesOf({ columns, target }: Encoding): string[] {
  const taken = new Set(['', ...outputsOf(target), ...columns.map(({ name }) => name)]);
  return columns.map(({ name }) => {
    let free = name;
    if (name === '' || outputsOf(target).includes(name)) while (taken.has(free)) free += '_';
    return free;
  });
}

/**
 * A number is an input of float64 `[rows]`, a text of string `[rows]`, and a vector of its own type `[rows, width]`. The
 * outputs are `label` (string) and `probabilities` (float32, in the order of `target.labels`), or `value` (float64).
 */
export function toOnnx(
  encoding: Encoding,
  settings: Pick<Settings, 'hidden' | 'activation'>,
  weights: Float32Array,
): Uint8Array<ArrayBuffer> {
  const { target, missing } = encoding;
  const names = inputNamesOf(encoding);
  const graph = new GraphBuilder([...names, ...outputsOf(target)]);
  const features = addFeatures(graph, encoding, names);
  const scores = layersOf(encoding, settings).reduce(
    (values, layer, index) =>
      addLayer(graph, index > 0 ? graph.op(ACTIVATIONS[settings.activation], [values]) : values, layer, weights),
    features,
  );
  // 0, or NaN for a row with a missing number. Runtimes' activations may turn a NaN into an answer.
  const gaps = graph.op('ReduceSum', [graph.op('Sub', [features, features]), graph.integers([1])]);
  const flat = (column: string): string => graph.op('Squeeze', [column, graph.integers([1])]);
  if (target.task === 'regression') {
    const scaled = cast(graph, flat(graph.op('Add', [scores, gaps])), 'float64');
    const spread = graph.op('Mul', [scaled, doubles(graph, [target.deviation])]);
    graph.output('value', graph.op('Add', [spread, doubles(graph, [target.mean])]), [ROWS], 'float64');
  } else {
    const { labels } = target;
    const best = graph.op('ArgMax', [scores], { axis: 1 });
    const code = flat(graph.op('Where', [graph.op('IsNaN', [gaps]), graph.integers([-1]), best]));
    const table = { keys_int64s: [...labels.keys()], values_strings: { strings: labels }, default_string: '' };
    graph.output('label', graph.op(ENCODER, [code], table, 'label'), [ROWS], 'string');
    const probabilities = graph.op('Add', [graph.op('Softmax', [scores], { axis: 1 }), gaps]);
    graph.output('probabilities', probabilities, [ROWS, labels.length]);
  }
  const built = removeDeadCode(graph.toGraph());
  const domains = Object.keys(built.domains).length > 0 ? ML_DOMAIN : {};
  const metadata = { [LABEL_KEY]: target.name, ...(missing !== undefined && { [MISSING_KEY]: String(missing) }) };
  return writeOnnx(
    withNotes({ ...built, domains, metadata }, { labels: 'labels' in target ? target.labels : undefined }),
  );
}

const cast = (graph: GraphBuilder, value: string, type: 'float32' | 'float64'): string =>
  graph.op('Cast', [value], { to: onnxCodeOf(type) });

const doubles = (graph: GraphBuilder, values: number[]): string =>
  graph.constant(Float64Array.from(values), [values.length], 'float64');

const joined = (graph: GraphBuilder, parts: string[]): string =>
  parts.length > 1 ? graph.op('Concat', parts, { axis: 1 }) : (parts[0] as string);

type ScaledValue = Scaling & { value: string };

/** Neighbouring columns of numbers are scaled together, in doubles, since a float cannot hold a timestamp. */
function addFeatures(graph: GraphBuilder, { columns, missing }: Encoding, names: string[]): string {
  const secondAxis = graph.integers([1]);
  const parts: string[] = [];
  let numbers: ScaledValue[] = [];
  for (const [place, column] of columns.entries()) {
    const name = names[place] as string;
    const asColumn = (value: string): string => graph.op('Unsqueeze', [value, secondAxis]);
    if (column.kind === 'text') {
      parts.push(addOneHot(graph, graph.input(name, [ROWS], 'string'), column, asColumn));
      continue;
    }
    const value =
      column.kind === 'number'
        ? asColumn(graph.input(name, [ROWS], 'float64'))
        : cast(graph, graph.input(name, [ROWS, column.means.length], column.type), 'float64');
    numbers.push({ ...column, value });
    if ((columns[place + 1]?.kind ?? 'text') !== 'text') continue;
    parts.push(addScaled(graph, numbers, missing));
    numbers = [];
  }
  return joined(graph, parts);
}

function addScaled(graph: GraphBuilder, columns: ScaledValue[], missing: Missing | undefined): string {
  const values = columns.map(({ value }) => value);
  const [means, scales] = [columns.flatMap((each) => each.means), columns.flatMap((each) => each.scales)];
  const centred = graph.op('Sub', [joined(graph, values), doubles(graph, means)]);
  const scaled = cast(graph, graph.op('Mul', [centred, doubles(graph, scales)]), 'float32');
  if (missing === undefined) return scaled;
  const fills = Float32Array.from(means, (mean, i) =>
    missing === 'mean' ? 0 : (missing - mean) * (scales[i] as number),
  );
  return graph.op('Where', [graph.op('IsNaN', [scaled]), graph.constant(fills), scaled]);
}

function addOneHot(
  graph: GraphBuilder,
  texts: string,
  { categories, other }: Categories,
  asColumn: (value: string) => string,
): string {
  const codes = [...categories.keys()];
  const table = { keys_strings: { strings: categories }, values_int64s: codes, default_int64: -1 };
  const code = asColumn(graph.op(ENCODER, [texts], table));
  const oneHot = cast(graph, graph.op('Equal', [code, graph.integers(codes)]), 'float32');
  const isOther = graph.op('Equal', [code, graph.integers([-1])]);
  return graph.op('Where', [isOther, graph.constant(Float32Array.from(other)), oneHot]);
}

function addLayer(graph: GraphBuilder, input: string, { inputs, outputs, offset }: Layer, flat: Float32Array): string {
  const [weights, bias] = [new Float32Array(outputs * inputs), new Float32Array(outputs)];
  for (let output = 0, at = offset; output < outputs; output++, at += inputs + 1) {
    weights.set(flat.subarray(at, at + inputs), output * inputs);
    bias[output] = flat[at + inputs] as number;
  }
  return graph.op('Gemm', [input, graph.constant(weights, [outputs, inputs]), graph.constant(bias)], { transB: 1 });
}
