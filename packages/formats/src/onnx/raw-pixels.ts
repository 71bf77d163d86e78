import type { Program } from '@inferloom/core';
import { decodeGraph } from './graph';

/** Normalised pixels lie within a few deviations of zero. */
const MOST_NORMALISED = 4;

const ARITHMETIC: Record<string, (x: number, constant: number) => number> = {
  Add: (x, constant) => x + constant,
  Sub: (x, constant) => x - constant,
  Mul: (x, constant) => x * constant,
  Div: (x, constant) => x / constant,
};

/** Whether the graph starts by scaling pixels of 0 to 255 down to a small range, so that the caller must not. */
export function takesRawPixels(program: Program): boolean {
  if (program.format !== 'onnx') return false;
  const { nodes, constant } = decodeGraph(program);
  let [name = '', ends] = [program.inputs[0]?.name, [0, 255]];
  for (const { op, inputs, outputs } of nodes) {
    if (!inputs.includes(name)) continue;
    const commutes = op === 'Add' || op === 'Mul';
    const term = constant(inputs[inputs[1] === name && commutes ? 0 : 1] ?? '')?.data[0];
    const apply = Object.hasOwn(ARITHMETIC, op) ? ARITHMETIC[op] : undefined;
    if (apply && term !== undefined) ends = ends.map((end) => apply(end, term));
    else if (!['Identity', 'Cast', 'Transpose'].includes(op)) break;
    name = outputs[0] ?? '';
  }
  return ends.every((end) => Math.abs(end) <= MOST_NORMALISED);
}
