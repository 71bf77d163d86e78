// Adapts what Konduit's clients send to the type and shape that a model declares.
import {
  describeTensor,
  failure,
  fitsShape,
  type Image,
  isImage,
  joinTensors,
  type Port,
  sizeOf,
  type Tensor,
} from '@inferloom/core';
import { permute } from '@inferloom/graph/tensor/rearrange';
import { truncated } from '@inferloom/tensors/arrays/convert';
import { fitImage } from '@inferloom/vision/pixels/fit';
import { readImagePort, tensorWriter } from '@inferloom/vision/pixels/to-tensor';
import { convert } from './cells';

/** As an IMAGE step of the model's size would give it: blue, green and red, from 0 to 255. */
function fromImage(image: Image, port: Port): Tensor {
  const [, height, width] = port.shape?.length === 3 ? port.shape : [];
  const form = readImagePort(height && width ? { ...port, shape: [1, 1, height, width] } : port);
  const { layout = 'nchw', channels = 3, size = [image.width, image.height] } = form ?? {};
  const write = tensorWriter({ layout, colour: channels === 1 ? 'grey' : 'bgr', mean: 0, scale: 1, type: 'float32' });
  return write(fitImage(image, { size, resize: 'stretch', filter: 'bilinear' }).image);
}

/** The shape that the same elements, in the same order, have for the model. */
function shapeFor(shape: number[], port: Port): number[] | undefined {
  const batched = [1, ...shape];
  const same = [shape, batched].find((each) => fitsShape(each, port));
  const item = port.shape?.slice(1) ?? [];
  if (same || item.includes(null)) return same;
  const sides = (lengths: (number | null)[]): string => String(lengths.filter((length) => length !== 1));
  const matches = (rest: number[]): boolean =>
    sides(rest) === sides(item) || (item.length === 1 && sizeOf(rest) === item[0]);
  const [batch] = [shape, batched].find((each) => each.length > 0 && matches(each.slice(1))) ?? [];
  return batch === undefined ? undefined : [batch, ...(item as number[])];
}

/** With `channelsFirst`, a tensor that fits only with its channels moved to the end has them moved. */
function fitShape(tensor: Tensor, port: Port, channelsFirst: boolean): Tensor {
  if (fitsShape(tensor.shape, port)) return tensor;
  const shape = shapeFor(tensor.shape, port);
  if (shape) return { type: tensor.type, shape, data: tensor.data };
  const rank = port.shape?.length ?? 0;
  const given = tensor.shape.length === rank - 1 ? [1, ...tensor.shape] : tensor.shape;
  const order = [0, ...[...given.keys()].slice(2), 1];
  const moved = order.map((axis) => given[axis] as number);
  if (!channelsFirst || rank < 3 || !fitsShape(moved, port)) return tensor;
  return permute({ type: tensor.type, shape: given, data: tensor.data }, order);
}

/** One input of a model, from a cell for each item of the batch. */
export function fit(cells: unknown[], port: Port, channelsFirst = false): Tensor {
  const tensors = cells.map((cell) => {
    const isText = port.type === 'string' && typeof cell === 'string';
    const given = isImage(cell)
      ? fromImage(cell, port)
      : convert(isText ? [cell] : cell, 'tensor', `The value for "${port.name}"`);
    const shaped = fitShape(given, port, channelsFirst);
    return shaped.type === port.type ? shaped : truncated(shaped, port.type);
  });
  return stack(tensors);
}

/** Joins tensors along their first dimension. */
export function stack(tensors: Tensor[]): Tensor {
  const [first, ...others] = tensors as [Tensor, ...Tensor[]];
  if (others.length === 0) return first;
  const odd = others.find(({ shape }) => String(shape.slice(1)) !== String(first.shape.slice(1)));
  if (odd) {
    const reason = `${describeTensor(first)} and ${describeTensor(odd)} cannot be one batch.`;
    throw failure('tensor-mismatch', reason, 'Give the items one shape, or send them apart.');
  }
  return joinTensors(tensors, [tensors.reduce((sum, { shape }) => sum + (shape[0] ?? 1), 0), ...first.shape.slice(1)]);
}
