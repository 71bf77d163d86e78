import { create, fromBinary } from '@bufbuild/protobuf';
import {
  type ElementType,
  failure,
  type ModelFiles,
  type OnnxProgram,
  type Port,
  type ReadOptions,
} from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { damaged, type ReadModel } from '../format';
import { readsOf } from './graph';
import { DimensionSchema, type Graph, type Model, ModelSchema, type Tensor, type Value } from './onnx_pb';
import { programOf } from './program';
import { reshapeGraph } from './reshape';

export async function readOnnx(files: ModelFiles, needs: ReadOptions): Promise<ReadModel> {
  const model = decode(files);
  const { graph } = model;
  const weights = new Set(graph.initializer.map(({ name }) => name));
  const dropsInputs = dropUnreadInputs(graph, weights);
  const fed = graph.input.filter(({ name }) => !weights.has(name));

  // From IR version 4, a weight that is listed as an input too may be overridden, which stops all folding.
  const hidesWeights = model.irVersion >= 4n && fed.length < graph.input.length;
  if (hidesWeights) graph.input = fed;
  const isReshaped = needs.shapes !== undefined && reshapeGraph(graph, fed, needs.shapes);
  const takesAnySize = needs.anySize === true || graph.output.some(({ name }) => name === needs.anySize);
  const isResized = takesAnySize && freePictureSize(graph, fed);
  const file = dropsInputs || hidesWeights || isReshaped || isResized ? undefined : files.bytes;

  const paths = tensorsOf(graph).flatMap(({ externalData }) => externalData.filter(({ key }) => key === 'location'));
  const externalData = await Promise.all(
    [...new Set(paths.map(({ value }) => value))].map(async (path) => ({ path, data: await files.beside(path) })),
  );
  return {
    program: programOf(model, { externalData, ...describeGraph(fed, graph.output) }, file),
    hasMetadata:
      model.metadataProps.some(({ key }) => key === 'names' || key === 'inferloom') ||
      graph.node.some(({ opType }) => opType === 'ZipMap'),
  };
}

function decode(files: ModelFiles): Model & { graph: Graph } {
  const complaint = 'is not a whole ONNX model, and is in no other format that is read.';
  let model: Model;
  try {
    model = fromBinary(ModelSchema, files.bytes);
  } catch (thrown) {
    throw damaged(files, complaint, thrown);
  }
  if (!model.graph || model.opsetImport.length === 0) throw damaged(files, complaint);
  return model as Model & { graph: Graph };
}

/** Tools that rewrite a model leave inputs behind. Says whether there were any. A model that reads none keeps them all. */
function dropUnreadInputs(graph: Graph, weights: Set<string>): boolean {
  const read = new Set([...graph.node.flatMap(readsOf), ...graph.output.map(({ name }) => name)]);
  const kept = graph.input.filter(({ name }) => read.has(name) || weights.has(name));
  if (kept.length === graph.input.length || kept.every(({ name }) => weights.has(name))) return false;
  graph.input = kept;
  return true;
}

/** Weights sit in constant nodes too, and in the bodies of If, Loop and Scan. */
function tensorsOf({ initializer, node }: Graph): Tensor[] {
  const attributes = node.flatMap(({ attribute }) => attribute);
  return [...initializer, ...attributes.flatMap(({ t, g }) => (g ? tensorsOf(g) : (t ?? [])))];
}

const dimensionsOf = (value: Value) => value.type?.tensorType?.shape?.dim;

/** Frees the height and width of NCHW inputs, and forgets the sizes that followed from them. */
function freePictureSize(graph: Graph, inputs: Value[]): boolean {
  const isFixedPicture = (input: Value): boolean => {
    const [, channels, height, width] = dimensionsOf(input) ?? [];
    return channels?.size.value === 3n && [height, width].every((each) => each?.size.case === 'dimValue');
  };
  const pictures = inputs.filter(isFixedPicture);
  if (pictures.length === 0) return false;
  const free = (value: string) => create(DimensionSchema, { size: { case: 'dimParam', value } });
  for (const input of pictures) dimensionsOf(input)?.splice(2, 2, free('height'), free('width'));
  for (const { type } of graph.output) if (type?.tensorType) type.tensorType.shape = undefined;
  graph.valueInfo = [];
  return true;
}

export function describeGraph(
  inputs: Value[],
  allOutputs: Value[],
): Pick<OnnxProgram, 'inputs' | 'outputs' | 'batched'> {
  // Maps and sequences cannot be fetched.
  const outputs = allOutputs.filter(({ type }) => type?.tensorType);
  const leading = [...inputs, ...outputs].map((value) => dimensionsOf(value)?.[0]?.size);
  const batched = leading.every((size) => size?.case === 'dimParam' && size.value === leading[0]?.value);
  return { inputs: inputs.map(toPort), outputs: outputs.map(toPort), batched };
}

function toPort(value: Value): Port {
  const code = value.type?.tensorType?.elemType;
  const type = (Object.keys(ONNX_TYPES) as ElementType[]).find((name) => ONNX_TYPES[name] === code);
  if (!type) {
    const reason = `"${value.name}" is ${code ? `of ONNX element type ${code}` : 'not a tensor'}, which cannot be passed in or out.`;
    throw failure(
      'unsupported-model',
      reason,
      `Export the model with one of ${Object.keys(ONNX_TYPES).join(', ')} there.`,
    );
  }
  const shape = dimensionsOf(value)?.map(({ size }) =>
    size.case === 'dimValue' && size.value >= 0n ? Number(size.value) : null,
  );
  return { name: value.name, type, shape };
}
