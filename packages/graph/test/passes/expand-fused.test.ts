// ONNX's own Attention is in test/oracles/onnx.
import { ARRAY_OF, sizeOf } from '@inferloom/core';
import * as ort from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { seeded, uniform } from '../../../../test/support/random';
import { expandFusedOperators } from '../../src/passes/expand-fused';
import { build, run } from './support';

const random = seeded(18);
const real = (...shape) => ({ type: 'float32', shape, data: uniform(random, sizeOf(shape), -1, 1) });
const whole = (type, shape, numbers) => ({ type, shape, data: ARRAY_OF[type].from(numbers) });
const codes = (...shape) => whole('uint8', shape, uniform(random, sizeOf(shape), 0, 255));
const float = (value) => ({ float: value });

/** One node whose first input is fed. Its output `wanted` is `y`. */
function graphOf(op, [first, ...rest], attributes = {}, wanted = 0) {
  return build(
    (builder) => {
      const constants = rest.map((each) => (each ? builder.constant(each.data, each.shape, each.type) : ''));
      const inputs = [builder.input('x', first.shape, first.type), ...constants];
      const outputs = ['a', 'b', 'c', 'd']
        .slice(0, Math.max(wanted + 1, op.startsWith('Embed') ? 2 : 1))
        .with(wanted, 'y');
      builder.addNode({ op: `com.microsoft.${op}`, domain: 'com.microsoft', inputs, outputs, attributes });
    },
    { opset: 20, domains: { 'com.microsoft': 1 }, outputs: [{ name: 'y' }] },
  );
}

const TOKENS = real(2, 3, 8);
const PROJECTED = [TOKENS, real(8, 24), real(24)];
const FLAGS = whole('int32', [2, 3], [1, 1, 0, 1, 0, 0]);
const EMBEDDED = [
  whole('int32', [2, 3], [4, 0, 2, 1, 1, 3]),
  FLAGS,
  real(5, 8),
  real(4, 8),
  real(2, 8),
  real(8),
  real(8),
  FLAGS,
];
const CONV = [real(1, 2, 4, 4), real(3, 2, 3, 3), real(3)];

test.each([
  ['Gelu', [TOKENS]],
  ['BiasGelu', [TOKENS, real(8)]],
  ['FastGelu', [TOKENS]],
  ['FastGelu', [TOKENS, real(8)]],
  ['QuickGelu', [TOKENS], { alpha: float(1.5) }],
  ['SkipLayerNormalization', [TOKENS, real(2, 3, 8), real(8)]],
  ['SkipLayerNormalization', [TOKENS, real(2, 3, 8), real(8), real(8), real(8)], { epsilon: float(0.25) }],
  ['SkipLayerNormalization', [TOKENS, real(2, 3, 8), real(8), real(8), real(8)], {}, 3],
  ['EmbedLayerNormalization', EMBEDDED],
  ['EmbedLayerNormalization', EMBEDDED, {}, 1],
  ['FusedConv', CONV, { activation: 'Relu', pads: [1, 1, 1, 1] }],
  ['FusedConv', CONV, { activation: 'Clip', activation_params: { floats: [-0.5, 0.25] } }],
  ['FusedConv', [...CONV, real(1, 3, 2, 2)], { activation: 'HardSigmoid', activation_params: { floats: [0.5, 0.25] } }],
  ['FusedMatMul', [TOKENS, real(2, 5, 8)], { transB: 1, alpha: float(0.5) }],
  ['FusedMatMul', [TOKENS, real(2, 3, 4)], { transA: 1, transBatchA: 1, transBatchB: 1 }],
  ['DynamicQuantizeMatMul', [TOKENS, codes(8, 4), real(4), codes(4), real(4)]],
  ['MatMulIntegerToFloat', [codes(3, 8), codes(8, 4), real(1), real(4), codes(1), codes(4)]],
  ['Attention', PROJECTED, { num_heads: 2 }],
  ['Attention', [...PROJECTED, FLAGS], { num_heads: 2, scale: float(0.25) }],
  ['Attention', [...PROJECTED, whole('int32', [2], [3, 1])], { num_heads: 4 }],
  ['Attention', [...PROJECTED, undefined, undefined, real(1, 2, 3, 3)], { num_heads: 2, unidirectional: 1 }],
  ['Attention', PROJECTED, { num_heads: 2, qkv_hidden_sizes: [6, 6, 12] }],
])("%s, case %#, gives what ONNX Runtime's own does", async (op, inputs, attributes, wanted) => {
  const graph = graphOf(op, inputs, attributes, wanted);
  const expanded = expandFusedOperators(graph);
  expect(expanded.nodes.filter(({ domain }) => domain)).toEqual([]);
  const feeds = { x: new ort.Tensor(inputs[0].type, inputs[0].data, inputs[0].shape) };
  const [found, expected] = [await run(expanded, feeds), await run(graph, feeds)];
  expect(found.length).toBe(expected.length);
  expect(Math.max(...expected.map((value, i) => Math.abs(value - found[i]) / (1 + Math.abs(value))))).toBeLessThan(
    1e-5,
  );
});

test.each([
  ['a cache', 'Attention', [...PROJECTED, undefined, real(2, 2, 2, 1, 4)], { num_heads: 2 }],
  ['starts and ends for a mask', 'Attention', [...PROJECTED, whole('int32', [4], [3, 3, 1, 0])], { num_heads: 2 }],
  ['its mean read', 'SkipLayerNormalization', [TOKENS, TOKENS, real(8)], {}, 1],
])('a node with %s stays', (_, ...node) => {
  const graph = graphOf(...node);
  expect(expandFusedOperators(graph).nodes).toEqual(graph.nodes);
});
