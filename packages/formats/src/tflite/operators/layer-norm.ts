import type { Value } from '@inferloom/graph/build';
import * as g from '@inferloom/graph/build';

const operandsOf = (op: string, value?: Value): (Value | undefined)[] =>
  value?.node?.op === op ? value.node.inputs : [];

/**
 * TensorFlow ends a layer norm on x × factor + (shift − mean × factor), where factor is gain / deviation. For such a
 * sum, this gives (x − mean) / deviation × gain + shift, for which engines have one kernel.
 */
export function asLayerNorm(scaled: Value, offset: Value): Value | undefined {
  const [x, factor] = operandsOf('Mul', scaled);
  const [shift, product = offset] = operandsOf('Sub', offset);
  const [first, second] = operandsOf('Mul', product);
  // With no shift, the mean is negated.
  const mean = shift ? first : operandsOf('Neg', first)[0];
  if (!x || !factor || second !== factor || !mean || operandsOf('ReduceMean', mean)[0] !== x) return undefined;
  const [inverse = factor, gain] = operandsOf('Mul', factor);
  const standard = g.multiply(g.subtract(x, mean), inverse);
  const gained = gain ? g.multiply(standard, gain) : standard;
  return shift ? g.add(gained, shift) : gained;
}
