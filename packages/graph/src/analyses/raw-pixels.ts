import { elementsOf } from '../constants';
import type { Graph } from '../graph';

/** Normalised pixels lie within a few deviations of zero. */
const MOST_NORMALISED = 4;

const ARITHMETIC: Record<string, (x: number, constant: number) => number> = {
  Add: (x, constant) => x + constant,
  Sub: (x, constant) => x - constant,
  Mul: (x, constant) => x * constant,
  Div: (x, constant) => x / constant,
};

/** Whether the graph starts by scaling pixels of 0 to 255 down to a small range, so that the caller must not. */
export function takesRawPixels(graph: Graph): boolean {
  let [name = '', ends] = [graph.inputs[0]?.name, [0, 255]];
  for (const { op, inputs, outputs } of graph.nodes) {
    if (!inputs.includes(name)) continue;
    const commutes = op === 'Add' || op === 'Mul';
    const apply = Object.hasOwn(ARITHMETIC, op) ? ARITHMETIC[op] : undefined;
    const term = apply && elementsOf(graph.constants.get(inputs[inputs[1] === name && commutes ? 0 : 1] ?? ''))?.[0];
    if (apply && term !== undefined) ends = ends.map((end) => apply(end, Number(term)));
    else if (!['Identity', 'Cast', 'Transpose'].includes(op)) break;
    name = outputs[0] ?? '';
  }
  return ends.every((end) => Math.abs(end) <= MOST_NORMALISED);
}
