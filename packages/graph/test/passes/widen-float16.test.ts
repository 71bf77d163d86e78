import { expect, test } from 'vitest';
import { GraphBuilder } from '../../src/builder';
import { numbersOf } from '../../src/constants';
import { widenFloat16 } from '../../src/passes/widen-float16';

test('weights, casts and ports become float32', () => {
  const builder = new GraphBuilder();
  // By IEEE 754: 1, −2.5 and the largest float16.
  const weights = builder.constant(Uint16Array.of(0x3c00, 0xc100, 0x7bff), [3], 'float16');
  builder.output(
    'y',
    builder.op('Mul', [builder.op('Cast', [builder.input('x', [3])], { to: 10 }), weights]),
    [3],
    'float16',
  );
  const { constants, nodes, outputs } = widenFloat16(builder.toGraph());
  expect(numbersOf(constants.get(weights))).toEqual([1, -2.5, 65504]);
  expect([nodes[0].attributes.to, outputs[0].type]).toEqual([1, 'float32']);
});
