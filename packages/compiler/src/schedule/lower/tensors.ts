// Moves values between the two layouts: tensors for reference operators, and feature maps for layers.
import { type Dim, isKnown } from '@inferloom/graph/ops/dims';
import { refuse } from '../../errors';
import type { FeatureMap, TensorBuffer } from '../../program/buffers';
import { addLayer, packed } from './layers';
import { type Builder, type MapValue, type Node, once, operandOf, type Value } from './values';
import { inLayout, isAlike, isChannelAxis } from './views';

type Layout = FeatureMap['layout'];

/** The value's tensor. The first call adds the kernels that write it, so a value that nothing reads costs nothing. */
export function tensorOf(builder: Builder, value: Value): TensorBuffer {
  const found = builder.tensors.get(value);
  if (found) return found;
  const output: TensorBuffer = { layout: 'row-major' };
  if (value.kind === 'constant') {
    // A view is copied, since the program outlives the model's file.
    const { type, shape, data } = value.array;
    output.constant = { type, shape, data: data.byteLength < data.buffer.byteLength ? data.slice() : data };
  } else if (value.kind === 'map') {
    const { map: input, axes, offset, isShapeOnly } = value;
    builder.kernels.push({ kind: 'export', input, view: { axes, offset }, output, isShapeOnly });
  } else if (value.kind === 'reference') {
    const inputs = value.inputs.map((input) => input && tensorOf(builder, input));
    builder.kernels.push({ kind: 'reference', op: value.op, call: value.call, inputs, output });
  }
  builder.tensors.set(value, output);
  return output;
}

/** The value's tensor as a root. It must be float32 of rank 2 to 4. A run checks `channels`, if only a run can tell them. */
export function rootOf(builder: Builder, value: Value, layout: Layout, channels?: number): FeatureMap | undefined {
  const [always, typical] = [operandOf(value), operandOf(value, 'typical')];
  const rank = always?.shape.length ?? 0;
  if (always?.type !== 'float32' || !typical || rank < 2 || rank > 4) return undefined;
  const [shape, example] = [always, typical].map(({ shape: [batch, ...rest] }) => {
    const own = layout === 'nhwc' ? rest.pop() : rest.shift();
    return [batch, isKnown(own) ? own : channels, rest[0] ?? 1, rest[1] ?? 1];
  }) as [Dim[], [number, number, number, number]];
  const [batch, , ...size] = example;
  if (!shape[1] || !example.every((length) => isKnown(length) && length > 0)) return undefined;
  const isFixed = shape.slice(2).every(isKnown);
  return { layout, shape, channels: shape[1] as number, batch, size, isFixed, tensor: tensorOf(builder, value) };
}

/** The value's tensor, copied to a map. */
export function importOf(builder: Builder, value: Value, layout: Layout, channels?: number): MapValue | undefined {
  return once(builder, value, layout, () => {
    // TensorFlow's and Keras's models transpose their channels, which the import does anyway.
    const isTransposed = value.kind === 'reference' && value.op === 'Transpose' && layout === 'nchw';
    const isSkipped = isTransposed && String(value.call.attributes.perm) === '0,3,1,2';
    const input = rootOf(
      builder,
      isSkipped ? (value.inputs[0] as Value) : value,
      isSkipped ? 'nhwc' : layout,
      channels,
    );
    if (!input) return undefined;
    const imported = inLayout(addLayer(builder, { kind: 'import', input }), layout, operandOf(value)?.shape.length);
    if (!isSkipped) builder.tensors.set(imported, input.tensor as TensorBuffer);
    return imported;
  });
}

/** The value as a view of a whole map in this layout, if that takes no import. */
export function asLaidOut(builder: Builder, value: Value | undefined, layout: Layout): MapValue | undefined {
  if (value?.kind !== 'map') return undefined;
  const own = packed(builder, value);
  return isAlike(own.axes, inLayout(own.map, layout, own.axes.length).axes) ? own : undefined;
}

function imported({ op, inputs: [value], builder }: Node, layout: Layout, channels?: number): MapValue {
  if (!value || value.kind === 'constant') return refuse(`${op} of a constant`);
  const what = `${op} of a tensor that is not float32, of rank 2 to 4, with a known number of channels`;
  return importOf(builder, value, layout, channels) ?? refuse(what);
}

/** The node's first input as [N,C,H,W] or [N,C,H]. */
export function planarOf(node: Node, channels?: number): MapValue {
  const value = asLaidOut(node.builder, node.inputs[0], 'nchw') ?? imported(node, 'nchw', channels);
  return value.axes.length > 2 ? value : refuse(`${node.op} of a matrix`);
}

/** The node's first input, with all the channels of its map along its last axis. */
export function rowsOf(node: Node, channels?: number): MapValue {
  const [value] = node.inputs;
  const fits = value?.kind === 'map' && isChannelAxis(value, value.axes.length - 1);
  return fits ? packed(node.builder, value) : imported(node, 'nhwc', channels);
}
