import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cosine } from '../../../../test/oracles/vision/tools';
import { needs, SFACE } from '../../../../test/support/paths';
import { seeded, uniform } from '../../../../test/support/random';
import { onnxEngine } from '../../../engines/src/onnx/engine';
import { GraphBuilder } from '../../../formats/src/onnx/graph-builder';
import { inHalves } from '../../../formats/src/onnx/halves';
import { readOnnx } from '../../../formats/src/onnx/read';
import { unpackWeights } from '../../../formats/src/onnx/unpack-weights';

const engine = onnxEngine(await import('onnxruntime-node'), { executionProviders: ['cpu'] });

test('in float16, SFace gives nearly what it gives in float32', async (context) => {
  needs(context, 'data');
  const program = unpackWeights((await readOnnx({ address: SFACE, bytes: readFileSync(SFACE) }, {})).program);
  const data = { type: 'float32', shape: [1, 3, 112, 112], data: uniform(seeded(1), 3 * 112 * 112, 0, 255) };
  const outputs = [];
  for (const each of [program, inHalves(program)]) {
    const session = await engine.open(each);
    outputs.push((await session.run({ data }, ['fc1']).finally(session.dispose)).fc1.data);
  }
  expect(cosine(...outputs)).toBeGreaterThan(0.9999);
  expect(outputs[1]).not.toEqual(outputs[0]);
});

test('a graph with an operator that is not listed is left alone', () => {
  const graph = new GraphBuilder();
  graph.output('y', graph.op('Exp', [graph.input('x', [1])]), [1]);
  expect(inHalves(graph.finish())).toBeUndefined();
});
