import { constantOf, numbersOf } from '../constants';
import type { Dimension, Graph } from '../graph';
import { hoistConstants } from './constant-nodes';

interface Change {
  axis: number;
  from: Dimension;
  to: Dimension;
}

/**
 * Gives each input its shape from `shapes`, where `null` is any length. An output keeps the lengths that still hold:
 * all of them when only free lengths were fixed, and those after the first when only the batch changed.
 */
export function setInputShapes(given: Graph, shapes: ((number | null)[] | undefined)[]): Graph {
  const changes: Change[] = [];
  const inputs = given.inputs.map((input, index) => {
    const shape = shapes[index]?.map((length, axis) => {
      const from = input.shape?.[axis] ?? null;
      if (length === (typeof from === 'number' ? from : null)) return from;
      const to = length ?? (axis === 0 ? 'batch' : `${input.name}_${axis}`);
      changes.push({ axis, from, to });
      return to;
    });
    return { ...input, shape };
  });
  if (changes.length === 0) return given;

  const overridden = changes.filter(({ from }) => typeof from === 'number');
  const [batch] = overridden;
  const isBatch = overridden.every(({ axis, from, to }) => axis === 0 && from === batch?.from && to === batch?.to);
  const { graph, isFree } = batch ? freeRows(hoistConstants(given), batch.from) : { graph: given, isFree: false };
  const named = new Map<Dimension, Dimension>(
    changes.flatMap(({ from, to }) => (from && typeof from === 'string' ? [[from, to]] : [])),
  );
  const outputs = graph.outputs.map((output) => {
    const shape = output.shape?.map((length) => named.get(length) ?? length);
    if (!batch) return { ...output, shape };
    const isCarried = isFree && isBatch && shape?.[0] === batch.from;
    return { ...output, shape: isCarried ? shape.with(0, batch.to) : shape?.map(() => null) };
  });
  return { ...graph, inputs, outputs, declared: [] };
}

/**
 * Exporters write the batch into the Reshape before a dense layer. Like OpenVINO, this frees it there.
 * `isFree` says whether the batch is then built into no Reshape.
 */
function freeRows(graph: Graph, batch: Dimension): { graph: Graph; isFree: boolean } {
  const constants = new Map(graph.constants);
  const rows = new Set(graph.nodes.filter(({ op }) => op === 'MatMul' || op === 'Gemm').map(({ inputs }) => inputs[0]));
  let isFree = true;
  const nodes = graph.nodes.map((node) => {
    const {
      op,
      inputs: [data = '', pattern = ''],
      outputs: [output],
    } = node;
    if (op !== 'Reshape' || constants.has(data)) return node;
    const [first, width, more] = numbersOf(constants.get(pattern)) ?? [];
    if (first !== batch) return node;
    if (!rows.has(output) || width === undefined || more !== undefined) {
      isFree = false;
      return node;
    }
    const name = `${output}/rows`;
    constants.set(name, constantOf('int64', [2], BigInt64Array.from(width > 0 ? [-1, width] : [0, -1], BigInt)));
    return { ...node, inputs: [data, name] };
  });
  return { graph: { ...graph, nodes, constants }, isFree };
}
