import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import { numberIn } from '../column';
import { derive, isExpression, pointsOf } from '../expressions';
import * as m from '../maths';
import { classify, type Model, type Prediction } from '../prediction';
import { atan, logistic, piecewise } from '../special-functions';
import { all, chosen, type Element, numeric, one, optional, required } from '../xml';

const ACTIVATIONS: Record<string, (z: Value, threshold: number) => Value> = {
  identity: (z) => z,
  threshold: (z, threshold) => m.missingWith(z, m.cast(m.less(threshold, z))),
  logistic,
  tanh: (z) => m.tanh(z),
  rectifier: (z) => m.clamp(z, 0, Infinity),
  exponential: (z) => m.exp(z),
  reciprocal: (z) => m.divide(1, z),
  square: (z) => m.multiply(z, z),
  Gauss: (z) => m.exp(m.negate(m.multiply(z, z))),
  sine: (z) => m.sin(z),
  cosine: (z) => m.cos(z),
  Elliott: (z) => m.divide(z, m.add(1, m.abs(z))),
  arctan: (z) => m.multiply(atan(z), 2 / Math.PI),
};
const NORMALISATIONS: Record<string, (z: Value) => Value> = {
  none: (z) => z,
  softmax: m.softmax,
  simplemax: m.normalisedRows,
};

/** Where a neuron's result is: a column of its layer's. */
type Neurons = Map<string, { layer: Value; index: number }>;

export function neuralNetwork(model: Model): Prediction {
  const { element, scope, classes } = model;
  const { zeros } = scope.shared;
  const neurons: Neurons = new Map();
  const enter = (members: Element[], layer: Value): void => {
    for (const [index, member] of members.entries()) neurons.set(required(member, 'id'), { layer, index });
  };
  const inputs = all(element, 'NeuralInputs', 'NeuralInput');
  const features = inputs.map((input) => numberIn(derive(one(input, 'DerivedField'), scope)));
  enter(inputs, m.concatColumns(features, zeros));
  for (const layer of all(element, 'NeuralLayer')) {
    const members = all(layer, 'Neuron');
    const setBy = (name: string): Element => (optional(layer, name) === undefined ? element : layer);
    const activate = chosen(ACTIVATIONS, setBy('activationFunction'), 'activationFunction');
    const normalise = chosen(NORMALISATIONS, setBy('normalizationMethod'), 'normalizationMethod', 'none');
    enter(members, normalise(activate(weighted(members, neurons, zeros), numeric(setBy('threshold'), 'threshold', 0))));
  }

  const outputs = all(element, 'NeuralOutputs', 'NeuralOutput').map((output) => {
    const { layer, index } = neuronAt(output, 'outputNeuron', neurons);
    return { value: m.columnAt(layer, index), meaning: meaningOf(one(output, 'DerivedField'), model) };
  });
  if (classes) {
    const labels = outputs.map(({ meaning }) => required(meaning, 'value'));
    const scores = outputs.map(({ value }) => value);
    return classify(m.concatColumns(scores, zeros), labels, model);
  }
  const [output, ...others] = outputs;
  if (!output || others.length > 0) return unsupported(`a network that predicts ${outputs.length} numbers`);
  if (output.meaning.tag !== 'NormContinuous') return { value: output.value };
  const inverse = pointsOf(output.meaning).map(([from, to]): [number, number] => [to, from]);
  inverse.sort(([a], [b]) => a - b);
  return { value: piecewise(output.value, inverse) };
}

function neuronAt(element: Element, name: string, neurons: Neurons): { layer: Value; index: number } {
  const id = required(element, name);
  return neurons.get(id) ?? invalid(`no earlier layer has the neuron "${id}"`);
}

/** One product for each earlier layer that feeds this one. */
function weighted(members: Element[], neurons: Neurons, zeros: Value): Value {
  const width = members.length || invalid('a <NeuralLayer> is empty');
  const weights = new Map<Value, Float64Array>();
  for (const [to, member] of members.entries()) {
    for (const connection of all(member, 'Con')) {
      const { layer, index } = neuronAt(connection, 'from', neurons);
      const table = weights.get(layer) ?? m.cells(m.widthOf(layer), width);
      table[index * width + to] = (table[index * width + to] as number) + numeric(connection, 'weight');
      weights.set(layer, table);
    }
  }
  const products = Array.from(weights, ([layer, table]) => m.times(layer, m.matrix(table, width)));
  const biases = m.row(members.map((member) => numeric(member, 'bias', 0)));
  return m.add(products.length > 0 ? m.fold(products, m.add) : zeros, biases);
}

/** The expression that made the training target. It may be a field that is derived elsewhere. */
function meaningOf(field: Element, { element, scope }: Model): Element {
  const expression = field.children.find(isExpression) ?? invalid('a <NeuralOutput> holds no expression');
  if (expression.tag !== 'FieldRef') return expression;
  const derived = [...all(element, 'LocalTransformations', 'DerivedField'), ...scope.shared.derivedFields];
  const source = derived.find(({ attributes }) => attributes.name === expression.attributes.field);
  const inner = source?.children.find(isExpression) ?? expression;
  return /^(FieldRef|Norm)/.test(inner.tag) ? inner : unsupported(`a <NeuralOutput> that is made by <${inner.tag}>`);
}
