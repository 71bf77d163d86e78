import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { onnx } from '../../../packages/formats/test/metadata/models';

export const recorded = (name) => fileURLToPath(new URL(`recorded/${name}`, import.meta.url));

/** A network that gives these tensors for any picture. Each output is `[shape, numbers]`. */
export const giving = (outputs, { input = [1, 3, 32, 32], metadata = {}, more = (_graph) => {} } = {}) =>
  onnx((graph) => {
    const brightest = graph.op('ReduceMax', [graph.input('images', input)], { keepdims: 0 });
    const zero = graph.op('Sub', [brightest, brightest]);
    for (const [name, [shape, numbers]] of Object.entries(outputs))
      graph.output(name, graph.op('Add', [graph.constant(Float32Array.from(numbers.flat()), shape), zero]), shape);
    more(graph);
  }, metadata);

/** The same objects in the same order, with each side within some pixels. */
export function expectObjects(objects, expected, pixels) {
  expect(expected.length).toBeGreaterThan(1);
  expect(objects.map((object) => object.class)).toEqual(expected.map((object) => object.class));
  for (const [index, { box, score }] of objects.entries()) {
    const corners = [box.x, box.y, box.x + box.width, box.y + box.height];
    expect(Math.max(...corners.map((side, at) => Math.abs(side - expected[index].corners[at])))).toBeLessThan(pixels);
    expect(score).toBeCloseTo(expected[index].score, 3);
  }
}
