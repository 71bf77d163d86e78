import type { Graph, ValueInfo } from '../graph';

const isFixedImage = ({ shape: [, channels, height, width] = [] }: ValueInfo): boolean =>
  channels === 3 && typeof height === 'number' && typeof width === 'number';

/** Frees the height and width of NCHW inputs, and forgets the sizes that followed from them. */
export function freeImageSize(graph: Graph): Graph {
  if (!graph.inputs.some(isFixedImage)) return graph;
  const inputs = graph.inputs.map((input) =>
    isFixedImage(input) ? { ...input, shape: input.shape?.toSpliced(2, 2, 'height', 'width') } : input,
  );
  return { ...graph, inputs, outputs: graph.outputs.map((output) => ({ ...output, shape: undefined })), declared: [] };
}
