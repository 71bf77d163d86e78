const listed = (attributes) =>
  Object.entries(attributes)
    .map(([key, value]) => ` ${key}="${value}"`)
    .join('');

export const parameter = (shape, more = {}) => ({ type: 'Parameter', data: { shape, element_type: 'f32' }, ...more });

/** Writes an IR whose last layer is its output. A layer has one output, and `from` lists the layers that feed it. */
export function irOf(given) {
  const layers = [...given, { type: 'Result', from: [given.length - 1] }];
  const written = layers.map(({ type, name = type, data = {}, from = [], names = '', extra = '' }, id) => {
    const inputs = from.map((_, port) => `<port id="${port}"/>`).join('');
    const output = type === 'Result' ? '' : `<output><port id="9" names="${names}">${extra}</port></output>`;
    return `<layer${listed({ id, name, type, version: 'opset1' })}><data${listed(data)}/><input>${inputs}</input>${output}</layer>`;
  });
  const edges = layers.flatMap(({ from = [] }, id) =>
    from.map((source, port) => `<edge from-layer="${source}" from-port="9" to-layer="${id}" to-port="${port}"/>`),
  );
  return `<?xml version="1.0"?>\n<net version="11">\n<layers>\n${written.join('\n')}\n</layers>\n<edges>\n${edges.join('\n')}\n</edges>\n</net>\n`;
}

/** Filters of 2 and -1, a bias of 0.5, and the pattern [0,-1]. */
export const BIN = new Uint8Array([
  ...new Uint8Array(Float32Array.of(2, -1, 0.5).buffer),
  0,
  0,
  0,
  0,
  255,
  255,
  255,
  255,
]);

const constant = (element_type, offset, shape, size) => ({
  type: 'Const',
  data: { element_type, offset, shape, size },
});

/** A 1×1 convolution from one channel to two, a bias and a ReLU, flattened. */
export const smallNet = () =>
  irOf([
    parameter('1,1,2,2', {
      names: 'pixels,a\\,b',
      extra: '<rt_info><attribute name="layout" layout="[N,C,H,W]"/></rt_info>',
    }),
    constant('f32', 0, '2,1,1,1', 8),
    { type: 'Convolution', name: 'conv', from: [0, 1], data: { strides: '1,1', pads_begin: '0,0', pads_end: '0,0' } },
    constant('f32', 8, '', 4),
    { type: 'Add', from: [2, 3], data: { auto_broadcast: 'numpy' } },
    { type: 'ReLU', from: [4] },
    constant('i32', 12, '2', 8),
    { type: 'Reshape', name: 'rows', from: [5, 6], data: { special_zero: true }, names: 'sums' },
  ]);
