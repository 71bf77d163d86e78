import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cosine } from '../../../../test/oracles/vision/tools';
import { GraphBuilder } from '../../../../test/support/graph-builder';
import { needs, SFACE } from '../../../../test/support/paths';
import { seeded, uniform } from '../../../../test/support/random';
import { onnxEngine } from '../../../engines/src/onnx/engine';
import { readOnnx } from '../../../formats/src/onnx/read';
import { toFloat16 } from '../../src/passes/float16';
import { unpackWeights } from '../../src/passes/unpack-weights';

const engine = onnxEngine(await import('onnxruntime-node'), { executionProviders: ['cpu'] });

test('in float16, SFace gives nearly what it gives in float32', async (context) => {
  needs(context, 'data');
  const runnable = (await readOnnx({ address: SFACE, bytes: readFileSync(SFACE) }, {})).runnable;
  const floats = unpackWeights(runnable.graph);
  const data = { type: 'float32', shape: [1, 3, 112, 112], data: uniform(seeded(1), 3 * 112 * 112, 0, 255) };
  const outputs = [];
  for (const graph of [floats, toFloat16(floats)]) {
    const session = await engine.open({ ...runnable, graph });
    outputs.push((await session.run({ data }, ['fc1']).finally(session.dispose)).fc1.data);
  }
  expect(cosine(...outputs)).toBeGreaterThan(0.9999);
  expect(outputs[1]).not.toEqual(outputs[0]);
});

test('a graph with an operator that is not listed is left alone', () => {
  const graph = new GraphBuilder();
  graph.output('y', graph.op('Exp', [graph.input('x', [1])]), [1]);
  expect(toFloat16(graph.toGraph())).toBeUndefined();
});
