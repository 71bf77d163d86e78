// Einsum, as a matrix product of each operand with the result so far.
import { sizeOf } from '@inferloom/core';
import { invalid } from '../errors';
import { map } from '../tensor/map';
import { matmul } from '../tensor/matmul';
import { contiguous } from '../tensor/move';
import { stridesOf, type View } from '../tensor/view';
import { broadcastShapes, count, type Dim, show } from './dims';
import type { Evaluated, Operand, Operator, Operators } from './operator';

/** The labels of each operand's axes and of the output's, and each label's length. */
interface Equation {
  terms: string[][];
  result: string[];
  lengths: Map<string, Dim>;
}

type Term = View & { labels: string[] };

/** The axes of an ellipsis are numbered from the last, so that they broadcast. */
const spelt = (term: string, hidden: number): string[] =>
  [...term.replace('...', '.')].flatMap((label) => (label === '.' ? count(hidden).map(String).reverse() : label));

function parse(equation: string, operands: Operand[]): Equation {
  const fail = (): never =>
    invalid(`"${equation}" does not suit ${operands.map(({ shape }) => show(shape)).join(' and ')}`);
  const [left = '', right] = equation.replaceAll(' ', '').split('->');
  const written = left.split(',');
  if (written.length !== operands.length) fail();
  const lengths = new Map<string, Dim>();
  const terms = operands.map(({ shape }, at) => {
    const term = written[at] as string;
    const labels = spelt(term, shape.length - spelt(term, 0).length);
    if (labels.length !== shape.length) fail();
    for (const [axis, label] of labels.entries())
      lengths.set(label, broadcastShapes([[lengths.get(label) ?? 1], [shape[axis] as Dim]])[0] as Dim);
    return labels;
  });
  const letters = left.match(/[a-z]/gi) ?? ([] as string[]);
  const single = letters.filter((letter) => left.indexOf(letter) === left.lastIndexOf(letter));
  const hidden = [...lengths.keys()].filter((label) => /\d/.test(label)).length;
  const result = spelt(right ?? `...${single.sort().join('')}`, hidden);
  const isValid = result.every((label, at) => lengths.has(label) && result.indexOf(label) === at);
  return isValid ? { terms, result, lengths } : fail();
}

/** The term with an axis for each group of labels. A label that it lacks repeats, and one that it has twice is a diagonal. */
function arranged(term: Term, groups: string[][], lengthOf: (label: string) => number): View {
  const strideOf = (label: string): number =>
    stridesOf(term).reduce(
      (sum, stride, axis) => sum + (term.labels[axis] === label && term.shape[axis] !== 1 ? stride : 0),
      0,
    );
  const labels = groups.flat();
  const data = contiguous({
    data: term.data,
    offset: term.offset,
    shape: labels.map(lengthOf),
    strides: labels.map(strideOf),
  });
  return { shape: groups.map((group) => sizeOf(group.map(lengthOf))), data };
}

/** Multiplies two terms, and sums over the labels that are not needed any more. */
function contract(a: Term, b: Term, needed: string[], lengthOf: (label: string) => number): Term {
  const all = [...new Set([...a.labels, ...b.labels])];
  const kept = (inA: boolean, inB: boolean): string[] =>
    all.filter(
      (label) => needed.includes(label) && a.labels.includes(label) === inA && b.labels.includes(label) === inB,
    );
  const [batch, rows, columns] = [kept(true, true), kept(true, false), kept(false, true)];
  const [summed, labels] = [all.filter((label) => !needed.includes(label)), [...batch, ...rows, ...columns]];
  const [left, right] = [arranged(a, [batch, rows, summed], lengthOf), arranged(b, [batch, summed, columns], lengthOf)];
  const shape = labels.map(lengthOf);
  return { labels, shape, data: matmul(left, right, new Float64Array(sizeOf(shape))) };
}

const einsum: Operator<{ equation: string }> = {
  isCostly: true,
  infer(inputs, { attributes: { equation = '' } }) {
    const { result, lengths } = parse(equation, inputs as Operand[]);
    return { shape: result.map((label) => lengths.get(label) as Dim) };
  },
  evaluate(inputs, { attributes: { equation = '' } }, output) {
    const { terms, result, lengths } = parse(equation, inputs as Operand[]);
    const lengthOf = (label: string) => lengths.get(label) as number;
    let soFar: Term = { labels: [], shape: [], data: Float64Array.of(1) };
    for (const [at, labels] of terms.entries())
      soFar = contract(
        soFar,
        { ...(inputs[at] as Evaluated), labels },
        [result, ...terms.slice(at + 1)].flat(),
        lengthOf,
      );
    return map(
      (x) => x,
      [
        arranged(
          soFar,
          result.map((label) => [label]),
          lengthOf,
        ),
      ],
      output,
    );
  },
};

export const EINSUM: Operators = { Einsum: einsum };
