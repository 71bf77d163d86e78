// Weights that are quantised in blocks: DequantizeLinear with a `block_size`, from opset 21.
import { sizeOf } from '@inferloom/core';
import type { Constant, GraphNode } from './graph';

type Unpack = NonNullable<Constant['unpack']>;

function packedConstant(shape: number[], unpack: Unpack): Constant {
  let data: Float32Array | undefined;
  return {
    shape,
    unpack,
    get data() {
      data ??= unpack(0, new Float32Array(sizeOf(shape)));
      return data;
    },
  };
}

function dequantised({ attributes }: GraphNode, [integers, scale, zero]: Constant[]): Constant | undefined {
  const { axis: given = 1, block_size: block = 0 } = attributes as Record<string, number>;
  if (!integers || !scale || block < 1) return undefined;
  const { shape, data: codes } = integers;
  const axis = given < 0 ? given + shape.length : given;
  const [length = 0, inner] = [shape[axis], sizeOf(shape.slice(axis + 1))];
  const blocks = Math.ceil(length / block);
  const fits = (each: Constant): boolean => length > 0 && String(each.shape) === String(shape.with(axis, blocks));
  if (codes.BYTES_PER_ELEMENT !== 1 || !fits(scale) || !fits(zero ?? scale)) return undefined;

  return packedConstant(shape, (start, into) => {
    const [scales, zeros] = [scale.data, zero?.data];
    for (let at = 0; at < into.length; ) {
      const line = Math.floor((start + at) / inner);
      const along = line % length;
      const index = (Math.floor(line / length) * blocks + Math.floor(along / block)) * inner + ((start + at) % inner);
      const [step, shift] = [scales[index] as number, zeros?.[index] ?? 0];
      // Along the last axis, a block's elements lie side by side.
      const end = Math.min(into.length, at + (inner > 1 ? 1 : Math.min(block - (along % block), length - along)));
      for (; at < end; at++) into[at] = ((codes[start + at] as number) - shift) * step;
    }
    return into;
  });
}

function reshaped([packed, lengths]: Constant[]): Constant | undefined {
  if (!packed?.unpack || !lengths) return undefined;
  const shape = Array.from(lengths.data);
  const isPlain = shape.every((length) => length > 0) && sizeOf(shape) === sizeOf(packed.shape);
  return isPlain ? packedConstant(shape, packed.unpack) : undefined;
}

/** The float weights that a node makes of 8-bit blocks, if it does. They stay packed until they are read. */
export function unpackedBy(node: GraphNode, constantOf: (name: string) => Constant | undefined): Constant | undefined {
  if (node.op !== 'DequantizeLinear' && node.op !== 'Reshape') return undefined;
  const operands = node.inputs.filter(Boolean).map(constantOf);
  if (!operands.every((each) => each !== undefined)) return undefined;
  return node.op === 'Reshape' ? reshaped(operands) : dequantised(node, operands);
}
