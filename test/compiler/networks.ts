import { GraphBuilder } from '../../packages/formats/src/onnx/graph-builder';
import { seeded, uniform } from '../support/random';

/**
 * A random network of the operators that the compiler covers, with odd channels, windows, strides and
 * padding, values that several layers read, and an input for it.
 */
export function randomNetwork(seed) {
  const random = seeded(seed);
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  const pick = (choices) => choices[between(0, choices.length - 1)];
  const graph = new GraphBuilder();
  const constant = (shape, least = -1, most = 1) =>
    graph.constant(
      uniform(
        random,
        shape.reduce((a, b) => a * b, 1),
        least,
        most,
      ),
      shape,
    );
  const op = (x, type, more = [], attributes = {}, change = {}) => ({
    ...x,
    ...change,
    name: graph.op(type, [x.name, ...more], attributes),
  });

  function window(x) {
    const size = x.size.map((length) => between(1, Math.min(5, length + 1)));
    const strides = [between(1, 3), between(1, 3)];
    const pads = [0, 1, 0, 1].map((axis, i) => between(i < 2 && size[axis] > x.size[axis] ? 1 : 0, size[axis] - 1));
    const result = x.size.map(
      (length, axis) => Math.floor((length + pads[axis] + pads[axis + 2] - size[axis]) / strides[axis]) + 1,
    );
    return { attributes: { kernel_shape: size, strides, pads }, size: result };
  }
  function conv(x, { attributes, size }, channels, group = 1) {
    const [height, width] = attributes.kernel_shape;
    const bound = Math.sqrt(3 / ((x.channels / group) * height * width));
    const weights = [
      constant([channels, x.channels / group, height, width], -bound, bound),
      ...(random() < 0.7 ? [constant([channels])] : []),
    ];
    return op(x, 'Conv', weights, { ...attributes, group }, { channels, size });
  }
  const sameSize = (x, side) => ({
    attributes: { kernel_shape: [side, side], auto_pad: pick(['SAME_UPPER', 'SAME_LOWER']) },
    size: x.size,
  });
  const perChannel = (x, least, most) =>
    constant(pick([[x.channels, 1, 1], [1, x.channels, 1, 1], [1], []]), least, most);
  const pool = (type, extra) => (x) => {
    const { attributes, size } = window(x);
    return op(x, type, [], { ...attributes, ...extra?.() }, { size });
  };

  const layers = [
    (x) => conv(x, window(x), between(1, 37)),
    (x) => conv(x, window(x), pick([8, 16, 64])),
    (x) => conv(x, window(x), x.channels, x.channels),
    (x) => op(x, pick(['Relu', 'Sigmoid', 'Identity', 'Dropout'])),
    (x) => op(x, 'PRelu', [perChannel(x)]),
    (x) => op(x, 'LeakyRelu', [], { alpha: { float: 0.2 } }),
    (x) => op(x, 'Clip', [constant([], -1, 0), constant([], 0.1, 2)]),
    (x) =>
      op(
        x,
        'BatchNormalization',
        [
          [0.5, 2],
          [-1, 1],
          [-1, 1],
          [0.5, 2],
        ].map((range) => constant([x.channels], ...range)),
      ),
    (x) => op(x, pick(['Add', 'Sub', 'Mul', 'Div']), [perChannel(x, 0.5, 2)]),
    (x) => ({ ...x, name: graph.op('Sub', [perChannel(x), x.name]) }),
    pool('MaxPool'),
    pool('AveragePool', () => ({ count_include_pad: between(0, 1) })),
    // A residual, a gate and a squeeze-and-excite block.
    (x) => op(conv(x, sameSize(x, between(1, 4)), x.channels), pick(['Add', 'Add', 'Sub']), [x.name]),
    (x) => op(x, 'Mul', [op(x, 'Sigmoid').name]),
    (x) => op(op(x, pick(['GlobalAveragePool', 'GlobalMaxPool'])), pick(['Mul', 'Add']), [x.name]),
    (x) => {
      const [top, left, bottom, right] = [0, 0, 0, 0].map(() => between(0, 2));
      const more = x.channels % 8 === 0 ? between(0, 9) : 0;
      const change = { channels: x.channels + more, size: [x.size[0] + top + bottom, x.size[1] + left + right] };
      return op(x, 'Pad', [graph.integers([0, 0, top, left, 0, more, bottom, right])], {}, change);
    },
    (x) => {
      const factor = x.size.map((length) => (length < 20 ? between(1, 3) : 1));
      const mode = pick([{}, { coordinate_transformation_mode: 'asymmetric', nearest_mode: 'floor' }]);
      return op(x, 'Resize', ['', graph.constant(new Float32Array([1, 1, ...factor]))], mode, {
        size: x.size.map((length, axis) => length * factor[axis]),
      });
    },
  ];

  const shape = [between(1, 3), pick([1, 3, 3, 5, 8]), between(1, 23), between(1, 23)];
  const isFixed = random() < 0.5;
  let x = {
    name: graph.input('x', ['batch', shape[1], ...(isFixed ? shape.slice(2) : ['height', 'width'])]),
    channels: shape[1],
    size: shape.slice(2),
  };
  const free = (name, rank) => ['batch', ...Array.from({ length: rank - 1 }, (_, axis) => `${name}${axis}`)];
  for (let count = between(1, 8); count > 0; count--) {
    if (random() < 0.15) graph.output(`tap${count}`, x.name, free(`tap${count}`, 4));
    x = pick(layers)(x);
  }

  const ending = pick(['planes', 'rows', 'dense']);
  if (ending === 'planes') graph.output('y', x.name, free('y', 4));
  if (ending === 'rows') {
    graph.output(
      'y',
      op(
        op(op(x, 'Transpose', [], { perm: [0, 2, 3, 1] }), 'Reshape', [graph.integers([0, -1, x.channels])]),
        'Sigmoid',
      ).name,
      free('y', 3),
    );
  }
  if (ending === 'dense') {
    const map = isFixed ? x : op(x, 'GlobalAveragePool', [], {}, { size: [1, 1] });
    const [inputs, outputs, transB] = [map.channels * map.size[0] * map.size[1], between(1, 20), between(0, 1)];
    const matrix = constant(transB ? [outputs, inputs] : [inputs, outputs], -(inputs ** -0.5), inputs ** -0.5);
    const dense = op(op(map, 'Flatten'), 'Gemm', [matrix, constant([outputs])], {
      transB,
      alpha: { float: 0.5 },
      beta: { float: 2 },
    });
    graph.output('y', op(op(dense, 'Relu'), 'MatMul', [constant([outputs, 3])]).name, free('y', 2));
  }
  return {
    program: graph.finish(),
    x: {
      type: 'float32',
      shape,
      data: uniform(
        random,
        shape.reduce((a, b) => a * b),
        -2,
        2,
      ),
    },
  };
}
