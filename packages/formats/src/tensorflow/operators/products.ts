import * as g from '@inferloom/graph/build';
import { count, invalid, unsupported, type Value } from '@inferloom/graph/build';
import type { Operator, Operators } from './operands';

/** A tensor with a label for each axis. */
interface Term {
  value: Value;
  labels: string[];
}

const multiplying =
  (first: string, second: string): Operator =>
  ({ input, attributes }) => {
    const [a, b] = [g.ofRank(input(0), 2, Infinity), g.ofRank(input(1), 2, Infinity)];
    return g.matMul(attributes.flag(first) ? g.swapLast(a) : a, b, attributes.flag(second));
  };

/** The axes that "..." stands for are numbered from the last, since that is how they broadcast. */
function labelsOf(text: string, dots: number): string[] {
  const [before = '', after] = text.split('...');
  return [...before, ...(after === undefined ? [] : [...count(dots).reverse().map(String), ...after])];
}

/** Sums over the axes that are not wanted, and puts the rest in that order. */
function arranged({ value, labels }: Term, wanted: string[]): Value {
  const kept = labels.filter((label) => wanted.includes(label));
  const others = count(labels.length).filter((axis) => !wanted.includes(labels[axis] as string));
  const order = wanted.map((label) => kept.indexOf(label));
  return g.transpose(g.reduce('ReduceSum', value, others, false), order);
}

const lengthsIn = ({ value, labels }: Term, some: string[]): Value =>
  g.lengthsOf(value, ...some.map((label) => labels.indexOf(label)));

/** With one axis for each group of labels. */
function grouped(term: Term, groups: string[][]): Value {
  const sizes = groups.map((group) => g.reduce('ReduceProd', g.shapeFrom(1, lengthsIn(term, group)), [0]));
  return g.reshape(arranged(term, groups.flat()), g.shapeFrom(...sizes), false);
}

/** As a matrix product, for which every engine has a far better kernel. */
function contract(a: Term, b: Term, wanted: string[]): Term {
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const batch = shared.filter((label) => wanted.includes(label));
  const inner = shared.filter((label) => !wanted.includes(label));
  const ownOf = ({ labels }: Term): string[] =>
    labels.filter((label) => wanted.includes(label) && !shared.includes(label));
  const [rows, columns] = [ownOf(a), ownOf(b)];
  const apart = (labels: string[]): string[][] => labels.map((label) => [label]);
  const made = g.matMul(grouped(a, [...apart(batch), rows, inner]), grouped(b, [...apart(batch), inner, columns]));
  const shape = g.shapeFrom(g.lengthsOf(made, ...count(batch.length)), lengthsIn(a, rows), lengthsIn(b, columns));
  return { value: g.reshape(made, shape, false), labels: [...batch, ...rows, ...columns] };
}

const einsum: Operator = ({ inputs, attributes }) => {
  const equation = attributes.text('equation');
  const [given = '', result] = equation.split('->');
  const texts = given.split(',');
  const isValid =
    equation.length < 200 && [...texts, result ?? '?'].every((text) => /^[a-z]*(\.\.\.[a-z]*)?$/i.test(text));
  if (!isValid || texts.length !== inputs.length || inputs.length > 2)
    unsupported(`the equation "${equation.slice(0, 80)}"`);
  const dots = texts.map((text, at) =>
    text.includes('...') ? (inputs[at] as Value).shape.length - text.length + 3 : 0,
  );
  const terms = inputs.map((value, at) => ({ value, labels: labelsOf(texts[at] as string, dots[at] as number) }));
  if (terms.some(({ value, labels }) => labels.length !== value.shape.length))
    invalid(`"${equation}" does not suit its operands`);
  if (terms.some(({ labels }) => new Set(labels).size < labels.length)) unsupported(`the diagonal in "${equation}"`);
  const wanted = labelsOf(result as string, Math.max(...dots));
  const [a, b] = terms as [Term, Term?];
  // Weights go on the right, where engines pack them once.
  return arranged(b ? (g.isConstant(a.value) ? contract(b, a, wanted) : contract(a, b, wanted)) : a, wanted);
};

export const PRODUCTS: Operators = {
  MatMul: multiplying('transpose_a', 'transpose_b'),
  'BatchMatMul BatchMatMulV2': multiplying('adj_x', 'adj_y'),
  BatchMatMulV3(operands) {
    const { input, attributes } = operands;
    if (attributes.type('Tout', 'float32') !== input().type) unsupported('a product of another type than its operands');
    return multiplying('adj_x', 'adj_y')(operands);
  },
  Einsum: einsum,
};
