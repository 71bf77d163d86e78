import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import { numberIn } from '../column';
import { evaluate, isValueOf } from '../expressions';
import * as m from '../maths';
import type { Model, Prediction } from '../prediction';
import type { Scope } from '../scope';
import { all, type Element, entriesOf, isSet, numeric, one, optional, parseNumber, required } from '../xml';

/** `vectors` has a column for each support vector. The result has too. */
type Kernel = (x: Value, vectors: Float64Array, count: number, settings: Element) => Value;

const affine: Kernel = (x, vectors, count, settings) =>
  m.add(m.multiply(m.times(x, m.matrix(vectors, count)), numeric(settings, 'gamma', 1)), numeric(settings, 'coef0', 1));

export const KERNELS: Record<string, Kernel> = {
  LinearKernelType: (x, vectors, count) => m.times(x, m.matrix(vectors, count)),
  PolynomialKernelType: (x, vectors, count, settings) =>
    m.raised(affine(x, vectors, count, settings), numeric(settings, 'degree', 1)),
  SigmoidKernelType: (...given) => m.tanh(affine(...given)),
  // Distances come from one product. Measuring from the first vector keeps its terms from cancelling.
  RadialBasisKernelType(x, vectors, count, settings) {
    const origin = vectors.filter((_, index) => index % count === 0);
    const moved = vectors.map((number, index) => number - (origin[Math.floor(index / count)] as number));
    const lengths = new Float64Array(count);
    for (const [index, number] of moved.entries())
      lengths[index % count] = (lengths[index % count] as number) + number ** 2;
    const from = m.subtract(x, m.row(origin));
    const doubled = moved.map((number) => -2 * number);
    const across = m.times(from, m.matrix(doubled, count));
    const distances = m.add(m.add(across, m.row(lengths)), m.rowSum(m.multiply(from, from)));
    return m.exp(m.multiply(distances, -numeric(settings, 'gamma', 1)));
  },
};

export function svm({ element, scope, classes }: Model): Prediction {
  const machines = all(element, 'SupportVectorMachine');
  if (classes ? machines.length === 0 : machines.length !== 1) invalid(`it has ${machines.length} machines`);
  if (optional(element, 'alternateBinaryTargetCategory')) unsupported('"alternateBinaryTargetCategory"');
  const scores = decisions(element, machines, scope);
  if (!classes) return { value: scores };
  const placesAt = (name: string): number[] => machines.map((machine) => classes.placeOf(required(machine, name)));
  const places = placesAt('targetCategory');
  const isPairwise = machines.some((machine) => optional(machine, 'alternateTargetCategory') !== undefined);
  if (!isPairwise) {
    const winner = m.largest(isSet(element, 'maxWins') ? scores : m.negate(scores));
    return { value: m.lookUp(winner, places.entries(), m.MISSING) };
  }
  const thresholds = m.row(machines.map((machine) => numeric(machine, 'threshold', numeric(element, 'threshold', 0))));
  const isFirst = isSet(element, 'maxWins') ? m.less(thresholds, scores) : m.less(scores, thresholds);
  const oneHotRows = m.cells(classes.count, classes.count).map((_, index) => Number(index % (classes.count + 1) === 0));
  const choices = m.where(isFirst, m.row(places), m.row(placesAt('alternateTargetCategory')));
  const votes = m.missingWith(m.rowSum(scores), m.sumOfRows(m.matrix(oneHotRows, classes.count), choices));
  return { value: m.largest(votes), probabilities: m.normalisedRows(votes) };
}

/** A column for each machine. */
function decisions(element: Element, machines: Element[], scope: Scope): Value {
  const dictionary = one(element, 'VectorDictionary');
  const fields = one(dictionary, 'VectorFields').children.map((field) => inputOf(field, scope));
  if (fields.length === 0) invalid('it has no <VectorFields>');
  const x = m.concatColumns(fields, scope.shared.zeros);
  const instances = all(dictionary, 'VectorInstance');
  const places = new Map(instances.map((instance, index) => [required(instance, 'id'), index]));
  const isDirect = optional(element, 'svmRepresentation') === 'Coefficients';
  const basis = isDirect ? x : kernelOf(element, x, instances);

  const weights = m.cells(m.widthOf(basis), machines.length);
  for (const [column, machine] of machines.entries()) {
    const ids = all(machine, 'SupportVectors', 'SupportVector').map((vector) => required(vector, 'vectorId'));
    const coefficients = all(machine, 'Coefficients', 'Coefficient');
    if (coefficients.length !== (isDirect ? fields : ids).length)
      invalid('a machine has the wrong number of coefficients');
    for (const [index, coefficient] of coefficients.entries()) {
      const row = isDirect
        ? index
        : (places.get(ids[index] as string) ?? invalid(`there is no vector "${ids[index]}"`));
      const at = row * machines.length + column;
      weights[at] = (weights[at] as number) + numeric(coefficient, 'value', 0);
    }
  }
  const offsets = machines.map((machine) => numeric(one(machine, 'Coefficients'), 'absoluteValue', 0));
  return m.add(m.times(basis, m.matrix(weights, machines.length)), m.row(offsets));
}

function inputOf(element: Element, scope: Scope): Value {
  if (element.tag !== 'CategoricalPredictor') return numberIn(evaluate(element, scope));
  const field = scope.field(required(element, 'name'));
  const isIt = isValueOf(element, field, scope);
  return m.missingWith(field.value, m.where(isIt, numeric(element, 'coefficient', 1), 0));
}

function kernelOf(element: Element, x: Value, instances: Element[]): Value {
  const settings = element.children.find(({ tag }) => Object.hasOwn(KERNELS, tag)) ?? invalid('it has no kernel');
  const [width, count] = [m.widthOf(x), instances.length || invalid('it has no support vectors')];
  const vectors = m.cells(width, count);
  for (const [column, instance] of instances.entries())
    for (const [row, number] of vectorOf(instance, width).entries()) vectors[row * count + column] = number;
  return KERNELS[settings.tag]?.(x, vectors, count, settings) as Value;
}

function vectorOf(instance: Element, width: number): number[] {
  const numbersIn = (...path: string[]): number[] =>
    all(instance, ...path)
      .flatMap(entriesOf)
      .map(parseNumber);
  const [sparse] = all(instance, 'REAL-SparseArray');
  const vector = sparse ? new Array<number>(width).fill(numeric(sparse, 'defaultValue', 0)) : numbersIn('Array');
  const [indices, entries] = [numbersIn('REAL-SparseArray', 'Indices'), numbersIn('REAL-SparseArray', 'REAL-Entries')];
  if (vector.length !== width || indices.length !== entries.length || indices.some((index) => !(index - 1 in vector)))
    invalid(`the vector "${instance.attributes.id}" does not have ${width} entries`);
  for (const [place, index] of indices.entries()) vector[index - 1] = entries[place] as number;
  return vector;
}
