// Convolutions, dense layers and pools.

import * as g from '@inferloom/graph/build';
import { invalid, isKnown, unsupported, type Value, type WindowOptions } from '@inferloom/graph/build';
import { dataViewOf } from '@inferloom/graph/tensor/bytes';
import { translateOperator } from '../../tensorflow/operators/all';
import { dequantiseNode, isBytes } from '../quantisation';
import type { Operands, Operator, Operators } from './operands';

/**
 * A layer's weights or bias, with the axes in this order. They stay integers if its input is quantised too. The 8-bit
 * weights of a float layer become floats.
 */
function parameter(operands: Operands, index: number, order: number[]): Value {
  const tensor = operands.tensor(index);
  const { stored, quantisation } = tensor;
  g.ofRank(stored, order.length);
  const staysWhole = isBytes(operands.tensor(0)) && quantisation && g.isConstant(stored) && stored.type !== 'int64';
  if (!staysWhole) return g.transpose(tensor.real, order);
  return dequantiseNode(g.transpose(stored, order), quantisation, order.indexOf(quantisation.axis));
}

const biasOf = (operands: Operands): Value | undefined => (operands.has(2) ? parameter(operands, 2, [0]) : undefined);

/** The options of every window start with its padding, and its strides across and down. */
const slidingOf = (operands: Operands): WindowOptions => ({
  padding: operands.choice(0) === 0 ? 'same_upper' : 'explicit',
  strides: [operands.integer(2), operands.integer(1)],
});

const kernelOf = (filters: Value): number[] => [g.lengthOf(filters, 2), g.lengthOf(filters, 3)];

const onPlanes = (x: Value, work: (planes: Value) => Value): Value => g.inChannelsFirst(g.ofRank(x, 4), work);

/** `order` gives the filters ONNX's axes. The dilations follow the field of the activation. */
function convolution(order: number[], activation: number): Operator {
  return (operands) => {
    const filters = parameter(operands, 1, order);
    const dilations = [operands.integer(activation + 2, 1), operands.integer(activation + 1, 1)];
    return onPlanes(operands.input(), (planes) => {
      const window = g.windowOn(
        planes,
        kernelOf(filters),
        operands.operation.window ?? { ...slidingOf(operands), dilations },
      );
      const group = g.lengthOf(planes, 1) / g.lengthOf(filters, 1);
      if (!Number.isInteger(group)) invalid(`filters of ${g.show(filters.shape)} do not suit ${g.show(planes.shape)}`);
      return operands.activate(activation, g.convolve(planes, filters, window, { group, bias: biasOf(operands) }));
    });
  };
}

function pool(op: 'MaxPool' | 'AveragePool'): Operator {
  return (operands) =>
    onPlanes(operands.input(), (planes) => {
      const kernel = [operands.integer(4), operands.integer(3)];
      const pooled = g.pool(op, planes, g.windowOn(planes, kernel, slidingOf(operands)));
      const isGlobal = String(planes.shape.slice(2)) === String(kernel) && String(pooled.shape.slice(2)) === '1,1';
      const reduction = op === 'MaxPool' ? 'ReduceMax' : 'ReduceMean';
      return operands.activate(5, isGlobal ? g.reduce(reduction, planes, [2, 3]) : pooled);
    });
}

const fullyConnected: Operator = (operands) => {
  if (operands.choice(1) !== 0) unsupported('a dense layer with shuffled weights');
  const [given, depth] = [operands.input(), g.lengthOf(operands.tensor(1).stored, 1)];
  const isRows = operands.flag(2) || (given.shape.length === 2 && !isKnown(given.shape[1]));
  const x = isRows ? given : g.reshape(given, [-1, depth]);
  if (isBytes(operands.tensor(0)) && x.shape.length === 2) {
    const inputs = [x, parameter(operands, 1, [0, 1]), biasOf(operands) ?? []].flat();
    return operands.activate(0, g.emit('Gemm', inputs, { transB: 1 }));
  }
  const product = g.matMul(x, parameter(operands, 1, [1, 0]));
  return operands.activate(0, operands.has(2) ? g.add(product, operands.input(2)) : product);
};

const transposeConv: Operator = (operands) => {
  const inputs = [operands.input(0), g.transpose(g.ofRank(operands.input(1), 4), [1, 2, 0, 3]), operands.input(2)];
  const strides = [1, operands.integer(2), operands.integer(1), 1];
  const settings = { strides, padding: operands.choice(0) === 0 ? 'SAME' : 'VALID' };
  const [made] = translateOperator('Conv2DBackpropInput', inputs, settings) as [Value];
  return operands.activate(3, operands.has(3) ? g.add(made, operands.input(3)) : made);
};

/** MediaPipe's. Its options are a C struct: the padding, where 1 is SAME, and the strides across and down. */
const transposeConvWithBias: Operator = (operands) => {
  const { customOptions } = operands.operation;
  if (customOptions.length < 12) invalid('its options are missing');
  const option = (index: number): number => dataViewOf(customOptions).getInt32(4 * index, true);
  const sliding: WindowOptions = {
    padding: option(0) === 1 ? 'same_upper' : 'explicit',
    strides: [option(2), option(1)],
  };
  const filters = g.transpose(g.ofRank(operands.input(1), 4), [3, 0, 1, 2]);
  return onPlanes(operands.input(), (planes) =>
    g.deconvolve(planes, filters, g.windowOn(planes, kernelOf(filters), sliding), { bias: operands.input(2) }),
  );
};

export const LAYERS: Operators = {
  CONV_2D: convolution([0, 3, 1, 2], 3),
  DEPTHWISE_CONV_2D: convolution([3, 0, 1, 2], 4),
  TRANSPOSE_CONV: transposeConv,
  Convolution2DTransposeBias: transposeConvWithBias,
  FULLY_CONNECTED: fullyConnected,
  MAX_POOL_2D: pool('MaxPool'),
  AVERAGE_POOL_2D: pool('AveragePool'),
};
