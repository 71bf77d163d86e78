import { join } from 'node:path';
import { floats } from '../../../../test/oracles/vision/tools';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { DATA } from '../../../../test/support/paths';

export const OVMS_DATA = join(DATA, 'ovms');

/** An ONNX model that adds a number to its input. */
export function adder(input, output, shape, addend = 1) {
  const graph = new GraphBuilder();
  graph.output(output, graph.op('Add', [graph.input(input, shape), graph.constant(Float32Array.of(addend))]), shape);
  return graph.finish().bytes;
}

/** `{ b: 'request/b' }` as OVMS's links. */
export const links = (wires) =>
  Object.entries(wires).map(([target, from]) => {
    const [node_name, data_item] = from.split('/');
    return { [target]: { node_name, data_item } };
  });

const node = (name, wires, outputs) => ({
  name,
  inputs: links(wires),
  outputs: outputs.map((item) => ({ data_item: item, alias: item })),
});

export const modelNode = (name, model_name, wires, outputs, more = {}) => ({
  ...node(name, wires, outputs),
  type: 'DL model',
  model_name,
  ...more,
});

export const customNode = (name, library_name, params, wires, outputs, more = {}) => ({
  ...node(name, wires, outputs),
  type: 'custom',
  library_name,
  params,
  ...more,
});

export const pipeline = (name, inputs, nodes, outputs, more = {}) => ({
  name,
  inputs,
  nodes,
  outputs: links(outputs),
  ...more,
});

const LIBRARIES = { crop: 'model_zoo_intel_object_detection', transform: 'image_transformation', add: 'add_one' };

/** A config. Each model is in the folder of its name, unless its settings say otherwise. */
export const configOf = (models, pipelines = [], libraries = []) => ({
  model_config_list: Object.entries(models).map(([name, more]) => ({ config: { name, base_path: name, ...more } })),
  custom_node_library_config_list: [
    ...libraries,
    ...Object.entries(LIBRARIES).map(([name, file]) => ({ name, base_path: `/ovms/lib/libcustom_node_${file}.so` })),
  ],
  pipeline_config_list: pipelines,
});

export function cropNode(name, params = {}, more = { demultiply_count: -1 }) {
  const sizes = {
    original_image_width: '20',
    original_image_height: '20',
    target_image_width: '5',
    target_image_height: '4',
  };
  const wires = { image: 'request/image', detection: 'request/detection' };
  return customNode(
    name,
    'crop',
    { ...sizes, confidence_threshold: '0.5', ...params },
    wires,
    ['images', 'coordinates'],
    more,
  );
}

export const incNode = (name, from, more = {}) => modelNode(name, 'inc', { input: from }, ['output'], more);

export const cropPipeline = (crop = cropNode('crop')) =>
  pipeline('crop', ['image', 'detection'], [crop, incNode('inc', 'crop/images')], {
    out: 'inc/output',
    coordinates: 'crop/coordinates',
  });

export const filled = (shape, value) => floats(shape, Array(shape.reduce((a, b) => a * b, 1)).fill(value));

export const [A, B, NOTHING] = [
  [0, 1, 0.9, 0, 0, 0.5, 0.5],
  [0, 2, 0.8, 0.5, 0.5, 1, 1],
  [-1, 0, 0, 0, 0, 0, 0],
];

/** A picture whose top left quarter is 10 and whose rest is 20, with these detections. */
export function scene(...rows) {
  const pixels = Array.from({ length: 1200 }, (_, i) => (i % 20 < 10 && i % 400 < 200 ? 10 : 20));
  return { image: floats([1, 3, 20, 20], pixels), detection: floats([1, 1, rows.length, 7], rows) };
}
