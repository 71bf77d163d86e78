import { create } from '@bufbuild/protobuf';
import type { ReadOptions } from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { reshaped } from '../shapes';
import { type Dimension, type Graph, type Node, ShapeSchema, type Tensor, TensorSchema, type Value } from './onnx_pb';

/** A string names a free length, and `undefined` is one that is not known. */
type Length = number | string | undefined;

function lengthOf({ size }: Dimension): Length {
  if (size.case === 'dimValue') return size.value < 0n ? undefined : Number(size.value);
  return size.value || undefined;
}

const shapeOf = ({ type }: Value): Length[] | undefined => type?.tensorType?.shape?.dim.map(lengthOf);

function setShape({ type }: Value, shape: Length[] | undefined): void {
  const dim = shape?.map((length) => {
    if (typeof length === 'number') return { size: { case: 'dimValue', value: BigInt(length) } } as const;
    return length ? ({ size: { case: 'dimParam', value: length } } as const) : {};
  });
  if (type?.tensorType) type.tensorType.shape = dim && create(ShapeSchema, { dim });
}

/**
 * Applies the `shapes` setting, and says whether anything changed. An output keeps the lengths that the file still
 * vouches for: all of them when only free lengths were fixed, and those after the first when only the batch changed.
 */
export function reshapeGraph(graph: Graph, inputs: Value[], shapes: ReadOptions['shapes']): boolean {
  const fixed = (length: Length): number | null => (typeof length === 'number' ? length : null);
  const ports = inputs.map((input) => ({ name: input.name, shape: shapeOf(input)?.map(fixed) }));
  const changes: { axis: number; from: Length; to: Length }[] = [];
  for (const [index, wanted] of reshaped(ports, shapes).entries()) {
    const input = inputs[index] as Value;
    const old = shapeOf(input) ?? [];
    const shape = wanted?.map((length, axis) => {
      const from = old[axis];
      if (length === fixed(from)) return from;
      const to = length ?? (axis === 0 ? 'batch' : `${input.name}_${axis}`);
      changes.push({ axis, from, to });
      return to;
    });
    setShape(input, shape);
  }
  if (changes.length === 0) return false;

  const overridden = changes.filter(({ from }) => typeof from === 'number');
  const [batch] = overridden;
  const isBatch = overridden.every(({ axis, from, to }) => axis === 0 && from === batch?.from && to === batch?.to);
  const isCarried = batch && freeRows(graph, batch.from as number) && isBatch;
  const named = new Map(changes.flatMap(({ from, to }) => (typeof from === 'string' ? [[from, to]] : [])));
  for (const output of graph.output) {
    const shape = shapeOf(output)?.map((length) =>
      typeof length === 'string' && named.has(length) ? named.get(length) : length,
    );
    if (!batch) setShape(output, shape);
    else if (isCarried && shape && shape[0] === batch.from) setShape(output, shape.with(0, batch.to));
    else
      setShape(
        output,
        shape?.map(() => undefined),
      );
  }
  graph.valueInfo = [];
  return true;
}

function integersOf({ dataType, rawData, int64Data }: Tensor): bigint[] {
  if (dataType !== ONNX_TYPES.int64 || rawData.length % 8 !== 0) return [];
  return rawData.length > 0 ? [...new BigInt64Array(new Uint8Array(rawData).buffer)] : int64Data;
}

/**
 * Exporters write the batch into the Reshape before a dense layer. Like OpenVINO, this frees it there.
 * It says whether the batch is then built into no Reshape.
 */
function freeRows(graph: Graph, batch: number): boolean {
  const constants = new Map(graph.initializer.map((tensor) => [tensor.name, tensor]));
  for (const { opType, output, attribute } of graph.node)
    if (opType === 'Constant' && attribute[0]?.t) constants.set(output[0] ?? '', attribute[0].t);
  const rows = new Set(graph.node.filter(({ opType }) => /^(MatMul|Gemm)$/.test(opType)).map(({ input }) => input[0]));

  const isFree = ({ input, output }: Node): boolean => {
    const pattern = constants.get(input[1] ?? '');
    const [first, width, more] = pattern ? integersOf(pattern) : [];
    if (first !== BigInt(batch) || constants.has(input[0] ?? '')) return true;
    if (!rows.has(output[0]) || width === undefined || more !== undefined) return false;
    const name = `${output[0]}/rows`;
    const int64Data = width > 0n ? [-1n, width] : [0n, -1n];
    graph.initializer.push(create(TensorSchema, { name, dataType: ONNX_TYPES.int64, dims: [2n], int64Data }));
    input[1] = name;
    return true;
  };
  return !graph.node
    .filter(({ opType }) => opType === 'Reshape')
    .map(isFree)
    .includes(false);
}
