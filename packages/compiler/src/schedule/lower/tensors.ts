// Moves values between the two layouts: tensors for reference operators, and feature maps for layers.
import { type Dim, isKnown } from '@inferloom/graph/ops/dims';
import { refuse } from '../../errors';
import { type FeatureMap, rootOf, type TensorBuffer } from '../../program/buffers';
import { addLayer } from './layers';
import type { Builder, MapValue, Node, Value } from './values';

/** The order that takes [N,H,W,C] to [N,C,H,W]. */
const TO_CHANNELS_FIRST = [0, 3, 1, 2];

export const movesChannelsFirst = (op: string, { perm }: Node['attributes']): boolean =>
  op === 'Transpose' && String(perm) === String(TO_CHANNELS_FIRST);

/** The value's tensor. The first call adds the kernels that write it, so a value that nothing reads costs nothing. */
export function tensorOf(builder: Builder, value: Value): TensorBuffer {
  const found = builder.tensors.get(value);
  if (found) return found;
  const output: TensorBuffer = { layout: 'row-major' };
  if (value.kind === 'constant') {
    // A copy, since the program outlives the model's file.
    const { type, shape, data } = value.array;
    output.constant = { type, shape, data: data.slice() };
  } else if (value.kind === 'map') {
    const { map: input, isFlat, isShapeOnly } = value;
    builder.kernels.push({ kind: 'export', input, output, isFlat, isShapeOnly });
  } else if (value.kind === 'reference') {
    const inputs = value.inputs.map((input) => input && tensorOf(builder, input));
    builder.kernels.push({ kind: 'reference', op: value.op, call: value.call, inputs, output });
  }
  builder.tensors.set(value, output);
  return output;
}

/** The value as a map, which starts a segment if it is not one. It must be float32 [N,C,H,W] or [N,C], with C known. */
export function importOf(builder: Builder, value?: Value): MapValue | undefined {
  if (!value || value.kind === 'constant') return undefined;
  if (value.kind === 'map') return value;
  const found = builder.imports.get(value);
  if (found) return found;
  const { always, typical } = value;
  const isFlat = always?.shape.length === 2;
  if (always?.type !== 'float32' || !(isFlat || always.shape.length === 4)) return undefined;
  const [shape, example] = [always, typical].map((each) => [...(each?.shape ?? []), ...(isFlat ? [1, 1] : [])]) as [
    Dim[],
    Dim[],
  ];
  const [batch, channels, height, width] = example as [number, number, number, number];
  if (!isKnown(shape[1]) || !channels || !example.every(isKnown)) return undefined;

  // TensorFlow's and Keras's models transpose their channels, which the import does anyway.
  const isChannelsLast = value.kind === 'reference' && movesChannelsFirst(value.op, value.call.attributes);
  const input: FeatureMap = {
    layout: isChannelsLast ? 'nhwc' : 'nchw',
    shape,
    channels,
    batch,
    size: [height, width],
    isFixed: shape.slice(2).every(isKnown),
    tensor: tensorOf(builder, isChannelsLast ? (value.inputs[0] as Value) : value),
  };
  const imported = { ...addLayer({ builder }, { kind: 'import', input }), isFlat };
  builder.imports.set(value, imported);
  return imported;
}

/** The node's first input as a map. */
export function mapOf({ op, inputs: [value], builder }: Node): MapValue {
  const what =
    value?.kind === 'constant' ? 'a constant' : 'a tensor that is not float32 [N,C,H,W] or [N,C] with a known C';
  return importOf(builder, value) ?? refuse(`${op} of ${what}`);
}

export function planarOf(node: Node): FeatureMap {
  const { map, isFlat } = mapOf(node);
  return isFlat ? refuse(`${node.op} of a flattened tensor`) : map;
}

export const isOneSegment = (maps: FeatureMap[]): boolean => new Set(maps.map(rootOf)).size === 1;
