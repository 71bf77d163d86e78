// A random node for each operator of the table. `random.int(a, b)` includes both ends.
import { ARRAY_OF, sizeOf } from '@inferloom/core';
import { constantOf } from '../src/constants';
import { ONNX_TYPES } from '../src/element-types';

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const of = (type, shape, numbers) => ({
  type,
  shape,
  data: ARRAY_OF[type].from(numbers, type === 'int64' ? BigInt : Number),
});
const ints = (numbers) => of('int64', [numbers.length], numbers);

/** The makers of cases, by operator. A case is `[inputs, attributes, { outputs, opset }]`. */
export function casesWith({ int, pick, shuffle }) {
  const shape = (least = 0, most = 4) => times(int(least, most), () => int(1, 4));
  const filled = (type, lengths, next) => of(type, lengths, times(sizeOf(lengths), next));
  /** Quarters, so that there are ties and halves. Never 0, so that any may divide. */
  const tensor = (lengths = shape(), type = 'float32') =>
    filled(type, lengths, () => {
      if (type === 'bool' || type === 'uint8') return int(0, type === 'bool' ? 1 : 255);
      return (int(-12, 12) || 1) / (type.startsWith('float') ? 4 : 1);
    });
  const indices = (lengths, length) => filled('int64', lengths, () => int(-length, length - 1));
  const axisOf = ({ length }) => int(-length, length - 1);
  const someAxes = (rank) => shuffle(times(rank, (axis) => axis - pick([0, rank]))).slice(0, int(1, rank));
  const narrower = (lengths) => lengths.slice(int(0, lengths.length)).map((length) => pick([length, 1]));
  const numeric = () => pick(['float32', 'float64', 'int32', 'int64']);
  const real = () => ({ float: int(1, 8) / 4 });
  const image = (channels = int(1, 3)) => tensor([int(1, 2), channels, int(5, 9), int(5, 9)]);
  const onTensor = (make) => () => make(tensor(shape(1)));

  const broadcasting = (count, type) => {
    const common = shape();
    return times(count, () => tensor(narrower(common), type));
  };
  function windowAttributes(paddings) {
    const kernel = [int(2, 3), int(2, 3)];
    const padding = pick(paddings);
    const pads = padding === 'NOTSET' && { pads: times(4, () => int(0, 1)) };
    return { kernel_shape: kernel, strides: [int(1, 2), int(1, 2)], auto_pad: padding, ...pads };
  }
  const convolution = (isTransposed) => () => {
    const [group, inputs, outputs] = times(3, () => int(1, 2));
    const attributes = windowAttributes(['NOTSET', 'VALID', 'SAME_UPPER', 'SAME_LOWER']);
    const dilations = attributes.pads && { dilations: [int(1, 2), 1] };
    const channels = isTransposed ? [group * inputs, outputs] : [group * outputs, inputs];
    return [
      [image(group * inputs), tensor([...channels, ...attributes.kernel_shape])],
      { ...attributes, ...dilations, group },
    ];
  };
  const quantised = (x, type) => {
    const axis = axisOf(x.shape);
    const lengths = pick([[], [x.shape.at(axis)]]);
    return [[x, filled('float32', lengths, () => int(1, 40) / 128), tensor(lengths, type)], { axis }];
  };
  const recurrent = (gates, outputs) => () => {
    const [directions, size, features] = times(3, () => int(1, 2));
    const weights = [features, size].map((width) => tensor([directions, gates * size, width]));
    const attributes = { hidden_size: size, direction: directions > 1 ? 'bidirectional' : 'reverse' };
    return [[tensor([int(1, 3), int(1, 3), features]), ...weights], attributes, { outputs }];
  };
  const normalisation = (count) => () => [[image(2), ...times(count, () => of('float32', [2], [1, 2]))]];

  const shared = {
    'Add Sub Mul Div Equal Less LessOrEqual Greater GreaterOrEqual': () => [broadcasting(2, numeric())],
    'And Or Xor': () => [broadcasting(2, 'bool')],
    'Max Min Sum Mean': () => [broadcasting(int(1, 3), 'float32')],
    'LeakyRelu Elu Selu Celu ThresholdedRelu HardSigmoid': () => [[tensor()], pick([{}, { alpha: real() }])],
    'ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSum ReduceLogSumExp':
      () => {
        const [x, keepdims] = [tensor(shape(1, 3)), int(0, 1)];
        const axes = someAxes(x.shape.length);
        return pick([
          [[x], { keepdims }],
          [[x], { keepdims, axes }, { opset: 11 }],
          [[x, ints(axes)], { keepdims }, { opset: 18 }],
        ]);
      },
    'Softmax LogSoftmax': onTensor((x) => [[x], { axis: axisOf(x.shape) }, { opset: pick([11, 13]) }]),
    'ArgMax ArgMin': onTensor((x) => [
      [x],
      { axis: axisOf(x.shape), keepdims: int(0, 1), select_last_index: int(0, 1) },
    ]),
    'MaxPool AveragePool': () => {
      const attributes = windowAttributes(['NOTSET', 'NOTSET', 'SAME_UPPER']);
      return [[image()], { ...attributes, ceil_mode: attributes.pads ? int(0, 1) : 0 }];
    },
    LpPool: () => [[image()], { ...windowAttributes(['NOTSET', 'SAME_UPPER']), p: int(1, 3) }],
    'GlobalMaxPool GlobalAveragePool': () => [[image()]],
  };

  return {
    ...Object.fromEntries(Object.entries(shared).flatMap(([ops, make]) => ops.split(' ').map((op) => [op, make]))),
    /** For any operator that is not named here. */
    default: () => [[tensor()]],
    DynamicQuantizeLinear: () => [[tensor()], {}, { outputs: 3 }],
    Not: () => [[tensor(shape(), 'bool')]],
    Gelu: () => [[tensor()], { approximate: pick(['none', 'tanh']) }, { opset: 20 }],
    Mish: () => [[tensor()], {}, { opset: 18 }],
    Swish: () => [[tensor()], { alpha: real() }, { opset: 24 }],
    CastLike: () => [[tensor(), tensor(shape(), numeric())]],
    Pow: () => [broadcasting(2, 'float32')],
    Mod: () => pick([[broadcasting(2, 'int32')], [broadcasting(2, pick(['float32', 'int32'])), { fmod: 1 }]]),
    PRelu: onTensor((x) => [[x, tensor(narrower(x.shape))]]),
    Where: onTensor((x) => [[tensor(narrower(x.shape), 'bool'), x, tensor(narrower(x.shape))]]),
    Clip: () =>
      pick([
        [[tensor(), ...[tensor([]), tensor([])].map((bound) => pick([bound, undefined]))]],
        [[tensor()], { max: real() }, { opset: 10 }],
      ]),
    Cast: () => [[tensor(shape(), pick([numeric(), 'uint8']))], { to: ONNX_TYPES[pick([numeric(), 'int8', 'bool'])] }],
    QuantizeLinear: onTensor((x) => quantised(x, pick(['int8', 'uint8']))),
    DequantizeLinear() {
      const type = pick(['int8', 'uint8']);
      return quantised(tensor(shape(1), type), type);
    },

    Reshape: onTensor((x) => {
      const pattern = shuffle([...x.shape, 1]).map((length, axis) => (length === x.shape[axis] ? 0 : length));
      return [[x, ints(pattern.with(axisOf(pattern), -1))]];
    }),
    Flatten: onTensor((x) => [[x], { axis: int(-x.shape.length, x.shape.length) }]),
    Squeeze() {
      const lengths = shape(1);
      const axes = someAxes(lengths.length);
      const x = tensor(axes.reduce((ones, axis) => ones.with(axis, 1), lengths));
      return pick([[[x, ints(axes)]], [[x], { axes }, { opset: 11 }]]);
    },
    Unsqueeze: onTensor((x) => [[x, ints([int(0, x.shape.length), -1])]]),
    Transpose: onTensor((x) => [[x], pick([{}, { perm: shuffle([...x.shape.keys()]) }])]),
    Concat() {
      const [lengths, type] = [shape(1), numeric()];
      const axis = axisOf(lengths);
      // Long rows are copied as blocks.
      return [times(int(1, 3), () => tensor(lengths.with(axis, pick([0, 1, 2, 100])), type)), { axis }];
    },
    Gather: onTensor((x) => {
      const axis = axisOf(x.shape);
      return [[x, indices(shape(0, 2), x.shape.at(axis))], { axis }];
    }),
    Expand: onTensor((x) => [[tensor(narrower(x.shape)), ints(narrower(x.shape))]]),
    Slice: onTensor((x) => {
      const axes = someAxes(x.shape.length);
      const [starts, ends] = times(2, () => axes.map(() => pick([int(-5, 5), int(-2, 2), 2 ** 40])));
      const steps = axes.map(() => pick([1, 2, -1, -2]));
      return pick([[[x, ...[starts, ends, axes, steps].map(ints)]], [[x], { starts, ends }, { opset: 9 }]]);
    }),
    Split() {
      const [lengths, sizes] = [shape(1), times(int(1, 3), () => int(0, 3))];
      const [axis, outputs] = [axisOf(lengths), sizes.length];
      const along = (length) => tensor(lengths.with(axis, length));
      return pick([
        [[along(sizes.reduce((a, b) => a + b)), ints(sizes)], { axis }, { outputs }],
        [[along(3 * outputs - 1)], { axis, num_outputs: outputs }, { outputs, opset: 18 }],
      ]);
    },
    Range() {
      const type = numeric();
      return [times(3, () => tensor([], type))];
    },
    Shape: () => [[tensor()], pick([{}, { start: int(-2, 2), end: int(-2, 4) }])],
    ConstantOfShape() {
      const { type, data } = tensor([1], numeric());
      return [[ints(shape(1))], pick([{}, { value: { tensor: constantOf(type, [1], data) } }])];
    },

    Conv: convolution(false),
    ConvTranspose: convolution(true),
    MatMul() {
      const [batch, inner] = [shape(0, 2), int(1, 3)];
      const [left, right] = [
        [int(1, 3), inner],
        [inner, int(1, 3)],
      ];
      return [[left, right].map((matrix) => tensor(pick([[inner], [...narrower(batch), ...matrix]])))];
    },
    Gemm() {
      const [transA, transB] = [int(0, 1), int(0, 1)];
      return [
        [tensor(transA ? [3, 2] : [2, 3]), tensor(transB ? [4, 3] : [3, 4]), tensor(narrower([2, 4]))],
        { transA, transB, alpha: real(), beta: real() },
      ];
    },
    BatchNormalization: normalisation(4),
    InstanceNormalization: normalisation(2),
    LayerNormalization: onTensor((x) => [[x, tensor(x.shape.slice(-1))]]),
    RMSNormalization: onTensor((x) => [[x, tensor(x.shape.slice(-1))], {}, { opset: 23 }]),
    GroupNormalization: () => [[image(4), tensor([4]), tensor([4])], { num_groups: pick([1, 2, 4]) }, { opset: 21 }],
    LpNormalization: onTensor((x) => [[x], { axis: axisOf(x.shape), p: int(1, 2) }]),
    MatMulInteger: () => [[[int(1, 3), 2, 3], [3, 4], [], pick([[], [4]])].map((lengths) => tensor(lengths, 'uint8'))],
    ConvInteger() {
      const [inputs, attributes] = convolution(false)();
      return [[...inputs.map((input) => input.shape), [], []].map((lengths) => tensor(lengths, 'uint8')), attributes];
    },
    Einsum() {
      const equation = pick(['bij,bjk->bik', 'ij,kj', 'iij->ji', '...ij,j->...i', 'ij,jk,kl->li', 'bi,bj->']);
      const lengths = Object.fromEntries([...'bijkl'].map((label) => [label, int(2, 4)]));
      const terms = equation.split('->')[0].replace('...', 'bk').split(',');
      return [terms.map((term) => tensor([...term].map((label) => lengths[label]))), { equation }];
    },
    GridSample() {
      const x = image();
      const grid = filled('float32', [x.shape[0], 3, 2, 2], () => int(-150, 150) / 101);
      const [mode, padding] = [pick(['linear', 'nearest', 'cubic']), pick(['zeros', 'border', 'reflection'])];
      return [[x, grid], { mode, padding_mode: padding, align_corners: int(0, 1) }, { opset: 20 }];
    },
    LRN: () => [[image()], { size: 3 }],
    LSTM: recurrent(4, 3),
    GRU: recurrent(3, 2),
    RNN: recurrent(1, 2),
    CumSum: onTensor((x) => [[x, of('int64', [], [axisOf(x.shape)])], { exclusive: int(0, 1), reverse: int(0, 1) }]),
    TopK: onTensor((x) => {
      const axis = axisOf(x.shape);
      return [[x, ints([int(1, x.shape.at(axis))])], { axis }, { outputs: 2 }];
    }),
    GatherND() {
      const [x, batch] = [tensor(shape(3)), int(0, 1)];
      return [[x, indices([...x.shape.slice(0, batch), ...shape(0, 2), int(1, 2)], 1)], { batch_dims: batch }];
    },
    GatherElements: onTensor((x) => [[x, indices(x.shape.with(0, int(1, 5)), 1)]]),
    ScatterND: onTensor((x) => [[x, indices([1, 1], 1), tensor(x.shape.with(0, 1))]]),
    ScatterElements: onTensor((x) => [[x, indices(x.shape, 1), x]]),
    ReverseSequence: () => [[tensor([3, 2]), ints([int(1, 3), 2])]],
    Compress: onTensor((x) => [[x, tensor([1], 'bool')], pick([{}, { axis: axisOf(x.shape) }])]),
    NonZero: onTensor((x) => [[x]]),
    NonMaxSuppression: () => [[tensor([1, 5, 4]), tensor([1, 2, 5]), ints([int(1, 5)])]],
    Pad() {
      const [x, axes] = [image(), someAxes(4)];
      const pads = (rank) => ints(times(2 * rank, (at) => int(at < rank ? -1 : 0, 2)));
      const mode = pick(['constant', 'edge', 'reflect', 'wrap']);
      const borders = ints([0, 0, int(0, 2), int(0, 2), 0, 0, int(0, 2), int(0, 2)]);
      return pick([
        [[x, pads(4), tensor([])]],
        [[x, borders], { mode }, { opset: 19 }],
        [[x, pads(axes.length), undefined, ints(axes)], {}, { opset: 18 }],
      ]);
    },
    Tile: onTensor((x) => [[x, ints(x.shape.map(() => int(1, 3)))]]),
    Resize() {
      const [x, mode] = [image(), pick(['nearest', 'linear', 'cubic'])];
      const attributes = {
        mode,
        coordinate_transformation_mode: pick(['half_pixel', 'pytorch_half_pixel', 'align_corners', 'asymmetric']),
        nearest_mode: pick(['floor', 'ceil', 'round_prefer_floor', 'round_prefer_ceil']),
        exclude_outside: mode === 'cubic' ? int(0, 1) : 0,
      };
      const scales = of('float32', [4], [1, 1, pick([0.7, 2]), pick([1.4, 0.5, 3])]);
      return [
        [x, undefined, ...pick([[scales], [undefined, ints([...x.shape.slice(0, 2), int(1, 9), int(1, 9)])]])],
        attributes,
      ];
    },
    Upsample: () => [
      [image(), of('float32', [4], [1, 1, 2, 1.5])],
      { mode: pick(['nearest', 'linear']) },
      { opset: 9 },
    ],
    Trilu: () => [[tensor(shape(2)), pick([undefined, of('int64', [], [int(-2, 2)])])], { upper: int(0, 1) }],
    OneHot: () => [[indices(shape(1, 2), 4), ints([3]), tensor([2])], { axis: int(-2, 1) }],
    SpaceToDepth: () => [[tensor([1, int(1, 3), 4, 6])], { blocksize: 2 }],
    DepthToSpace: () => [[image(4 * int(1, 2))], { blocksize: 2, mode: pick(['DCR', 'CRD']) }],
  };
}
