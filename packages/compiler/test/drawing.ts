import { GraphBuilder } from '../../../test/support/graph-builder';
import { seeded, uniform } from '../../../test/support/random';
import { sizeOf } from '../../core/src/index';

export const noise = (seed, shape, least = -2, most = 2) => ({
  type: 'float32',
  shape,
  data: uniform(seeded(seed), sizeOf(shape), least, most),
});

/** The tools that every generator of graphs uses. */
export function drawing(seed) {
  const random = seeded(seed);
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  const graph = new GraphBuilder();
  /** A number among the inputs is a float scalar, a list is int64, and an object stands for the value of its `name`. */
  function op(type, inputs, attributes) {
    const names = inputs.map((input) => {
      if (typeof input === 'number') return graph.constant(Float32Array.of(input), []);
      return Array.isArray(input) ? graph.integers(input) : (input.name ?? input);
    });
    return graph.op(type, names, attributes);
  }
  return {
    graph,
    op,
    lengthOf: (x, axis) => op('Gather', [op('Shape', [x]), [axis]]),
    shapeOf: (...lengths) => op('Concat', lengths, { axis: 0 }),
    random,
    between,
    pick: (choices) => choices[between(0, choices.length - 1)],
    constant: (shape, least = -1, most = 1) => graph.constant(uniform(random, sizeOf(shape), least, most), shape),
    /** Declares an output whose dimensions after the first are free. */
    output: (name, value, rank) =>
      graph.output(
        name,
        value,
        Array.from({ length: rank }, (_, axis) => `${name}${axis}`),
      ),
  };
}

/** The largest difference, as a share of the largest expected value or of 1. */
export function errorOf(found, expected) {
  let [scale, worst] = [1, 0];
  for (const [index, value] of expected.entries()) {
    scale = Math.max(scale, Math.abs(Number(value)));
    worst = Math.max(worst, Math.abs(Number(value) - Number(found[index])));
  }
  return worst / scale;
}
