// The two ways to run a case. Each gives the outputs in order.
import { sizeOf } from '@inferloom/core';
import { GraphBuilder } from '@inferloom/graph/builder';
import { elementsOf } from '@inferloom/graph/constants';
import { graphModel } from '@inferloom/graph/model';
import { attributesOf, namesOf } from '@inferloom/graph/nodes';
import { canEvaluate, evaluate } from '@inferloom/graph/ops/operator';
import { operatorNamed } from '@inferloom/graph/ops/table';
import { inlineConstantIfs } from '@inferloom/graph/passes/constant-ifs';
import { expandFusedOperators } from '@inferloom/graph/passes/expand-fused';
import { valuesIn } from '@inferloom/graph/passes/replace-nodes';
import { widenFloat16 } from '@inferloom/graph/passes/widen-float16';
import { fromView, toView } from '@inferloom/graph/tensor/convert';
import { withConstants } from './cases';

export function runByReference(testCase) {
  const graph = expandFusedOperators(widenFloat16(inlineConstantIfs(withConstants(testCase, 0))));
  const values = new Map(
    [...graph.constants].map(([name, each]) => [name, toView({ ...each, data: elementsOf(each) })]),
  );
  for (const node of graph.nodes) {
    const [operator, inputs] = [operatorNamed(node.op), node.inputs.map((name) => values.get(name))];
    for (const [index, name] of node.outputs.entries()) {
      const call = { attributes: attributesOf(node), opset: graph.opset, index, count: node.outputs.length };
      if (!canEvaluate(operator, call)) throw new Error(`this ${node.op} is not supported`);
      if (name) values.set(name, evaluate(operator, inputs, call));
    }
  }
  return testCase.graph.outputs.map(({ name, type }) => {
    const result = fromView(values.get(name));
    return type === 'float16' && result.type === 'float32' ? { ...result, type } : result;
  });
}

/** A layer that changes nothing, so that what reads it is given a map. Its channels are the second axis, or the last. */
function throughMap(builder, x, shape, layout, name) {
  const reshaped = (value, lengths, as) => builder.op('Reshape', [value, builder.integers(lengths)], {}, as);
  const copied = (value) => builder.op('MaxPool', [value], { kernel_shape: [1, 1] });
  const [batch, ...rest] = shape.length > 1 ? shape : [1, sizeOf(shape)];
  const channels = layout === 'nchw' ? rest.shift() : rest.pop();
  const size = [rest[0] ?? 1, sizeOf(rest.slice(1))];
  if (layout === 'nchw') return reshaped(copied(reshaped(x, [batch, channels, ...size])), shape, name);
  const planes = builder.op('Transpose', [reshaped(x, [batch, ...size, channels])], { perm: [0, 3, 1, 2] });
  return reshaped(builder.op('Transpose', [copied(planes)], { perm: [0, 2, 3, 1] }), shape, name);
}

/** Whether the first input can be a feature map. */
export const fitsMap = ({ inputs: [first] }) => !!first && /float(16|32)/.test(first.type) && first.data.length > 0;

/** Only the first input is fed. A layer on the side keeps the compiler from refusing a model that has no other. */
export async function runCompiled(testCase, engine, layout) {
  const graph = withConstants(testCase, testCase.graph.nodes[0]?.op === 'If' ? 0 : 1);
  const builder = new GraphBuilder(valuesIn(graph));
  const [[port], [first]] = [graph.inputs, testCase.inputs];
  const feeds = { aside: { type: 'float32', shape: [1, 1, 1, 1], data: Float32Array.of(1) } };
  if (fitsMap(testCase)) {
    feeds.fed = first;
    throughMap(builder, builder.input('fed', first.shape, first.type), first.shape, layout, port.name);
  } else if (port) feeds[builder.input(port.name, first.shape, first.type)] = first;
  builder.output('unread', builder.op('Relu', [builder.input('aside', [1, 1, 1, 1])]), [1, 1, 1, 1]);
  const added = builder.toGraph();
  const model = graphModel({
    ...graph,
    // The compiler starts at 7. No operator of an older case has changed by then, or it would have a newer case.
    opset: Math.max(graph.opset, 7),
    inputs: added.inputs,
    outputs: [...graph.outputs, ...added.outputs],
    nodes: [...added.nodes, ...graph.nodes],
    constants: new Map([...graph.constants, ...added.constants]),
  });
  const session = await engine.open(model);
  const results = await session.run(feeds, namesOf(model.outputs)).finally(() => session.dispose());
  return graph.outputs.map(({ name }) => results[name]);
}
