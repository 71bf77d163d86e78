import { create } from '@bufbuild/protobuf';
import type { OnnxProgram } from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import type { ReadModel } from '../format';
import { attributeOf, edited } from './draft';
import { isStandard } from './graph';
import { type Graph, type Node, NodeSchema, OperatorSetSchema, ValueSchema } from './onnx_pb';
import { modelOf, programOf } from './program';
import { describeGraph } from './read';

/**
 * Exports of scikit-learn, XGBoost and LightGBM end in ZipMap, which makes a map from class to probability of each
 * row. Maps cannot be fetched, so the output becomes the tensor [N, classes], and the classes the model's labels.
 */
export function replaceZipMaps(program: OnnxProgram): Pick<ReadModel, 'program' | 'labels'> | undefined {
  const model = modelOf(program);
  const graph = model.graph as Graph;
  const isOutput = (name: string | undefined): boolean => graph.output.some((each) => each.name === name);
  const zipMaps = graph.node.filter(({ opType, output }) => opType === 'ZipMap' && isOutput(output[0]));
  if (zipMaps.length === 0) return undefined;

  const fed = graph.input.filter(({ name }) => program.inputs.some((port) => port.name === name));
  const batch = fed[0]?.type?.tensorType?.shape?.dim[0] ?? {};
  const classes = new Map(zipMaps.map((node) => [node.output[0], classesOf(node)]));
  const output = graph.output.map((value) => {
    const count = classes.get(value.name)?.length;
    if (count === undefined) return value;
    const dim = [batch, { size: { case: 'dimValue', value: BigInt(count) } } as const];
    return create(ValueSchema, {
      name: value.name,
      type: { tensorType: { elemType: ONNX_TYPES.float32, shape: { dim } } },
    });
  });
  const node = graph.node.map((each) =>
    zipMaps.includes(each) ? create(NodeSchema, { opType: 'Identity', input: each.input, output: each.output }) : each,
  );
  const valueInfo = graph.valueInfo.filter(({ name }) => !classes.has(name));
  const standard = model.opsetImport.some(isStandard) ? [] : [create(OperatorSetSchema, { domain: '', version: 9n })];
  const changed = edited(model, {
    graph: edited(graph, { node, output, valueInfo }),
    opsetImport: [...model.opsetImport, ...standard],
  });
  return {
    program: programOf(changed, { externalData: program.externalData, ...describeGraph(fed, output) }),
    labels: classes.size === 1 ? [...classes.values()][0] : undefined,
  };
}

function classesOf(zipMap: Node): string[] {
  const names = attributeOf(zipMap, 'classlabels_strings')?.strings.map((bytes) => new TextDecoder().decode(bytes));
  return names?.length ? names : (attributeOf(zipMap, 'classlabels_int64s')?.ints.map(String) ?? []);
}
