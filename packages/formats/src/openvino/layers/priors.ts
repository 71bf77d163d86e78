import * as g from '@inferloom/graph/build';
import { count, invalid, unsupported, type Value } from '@inferloom/graph/build';
import type { Attributes } from '../../attributes';
import type { Operands, Translator, Translators } from './operands';

/** A box of each cell, about the cell's centre. */
interface Anchor {
  width: number;
  height: number;
  shift?: [x: number, y: number];
  /** It is cut to the picture, whatever `clip` says. */
  isCut?: boolean;
}

interface Grid {
  /** Pixels between cells, in x and y. By default the picture's size over the grid's. */
  steps?: Value;
  /** Where in a cell its centre is. */
  offset: number;
  /** Pixels in one unit of an anchor's size. */
  unit?: Value;
}

const MAX_ANCHORS = 4096;

/** The inputs are height first, and a box is x first. */
const sizeOf = (given: Value): Value => g.cast(g.gather(given, g.list('int64', [1, 0]), 0), 'float32');
const twice = (pair: Value): Value => g.concat([pair, pair], -1);

/** Made of ordinary operators, which fold to one constant when the picture's size is fixed. */
function priors({ attributes, input }: Operands, anchors: Anchor[], { steps, offset, unit }: Grid): Value {
  const [cells, image] = [g.cast(input(0), 'int64'), sizeOf(input(1))];
  const line = (axis: number, pattern: number[]): Value => {
    const indices = g.indicesBelow(g.gather(cells, axis, 0));
    return g.expand(g.reshape(g.cast(indices, 'float32'), pattern), g.shapeFrom(cells, 1, 1));
  };
  const places = g.concat([line(1, [1, -1, 1, 1]), line(0, [-1, 1, 1, 1])], 3);
  const centres = g.multiply(g.add(places, offset), steps ?? g.divide(image, sizeOf(cells)));

  const table = (row: (anchor: Anchor) => number[]): Value =>
    g.constant('float32', [anchors.length, 4], anchors.flatMap(row));
  const corners = table(({ width, height, shift: [x, y] = [0, 0] }) => [
    x - width / 2,
    y - height / 2,
    x + width / 2,
    y + height / 2,
  ]);
  let boxes = g.divide(g.add(twice(centres), unit ? g.multiply(corners, unit) : corners), twice(image));
  if (anchors.some(({ isCut }) => isCut)) {
    const least = table(({ isCut }) => [isCut ? 0 : -Infinity, isCut ? 0 : -Infinity, -Infinity, -Infinity]);
    const most = table(({ isCut }) => [Infinity, Infinity, isCut ? 1 : Infinity, isCut ? 1 : Infinity]);
    boxes = g.min(g.max(boxes, least), most);
  }
  if (attributes.flag('clip')) boxes = g.clip(boxes, 0, 1);

  const variance = attributes.numbers('variance', []);
  if (![0, 1, 4].includes(variance.length)) invalid(`it has ${variance.length} variances`);
  const variances = g.expand(g.list('float32', variance.length > 0 ? variance : [0.1]), g.shapeOf(boxes));
  return g.concat([g.reshape(boxes, [1, -1]), g.reshape(variances, [1, -1])], 0);
}

const clustered: Translator = (operands) => {
  const { attributes } = operands;
  const [widths, heights] = [attributes.numbers('width'), attributes.numbers('height')];
  if (widths.length !== heights.length) invalid('its widths and heights differ in number');
  const step = attributes.number('step', 0);
  const steps = ['step_w', 'step_h'].map((name) => attributes.number(name, 0) || step);
  const anchors = widths.map((width, index) => ({ width, height: heights[index] as number }));
  const offset = attributes.number('offset');
  return priors(operands, anchors, { steps: steps.some(Boolean) ? g.list('float32', steps) : undefined, offset });
};

const shaped = (side: number, ratio: number): Anchor => ({
  width: side * Math.sqrt(ratio),
  height: side / Math.sqrt(ratio),
});

/** The aspect ratios other than 1, each once. */
function ratiosOf(attributes: Attributes): number[] {
  const [ratios, flips] = [[1], attributes.flag('flip')];
  for (const ratio of bounded(attributes, 'aspect_ratio')) {
    if (ratios.every((seen) => Math.abs(seen - ratio) >= 1e-6)) ratios.push(ratio, ...(flips ? [1 / ratio] : []));
  }
  return ratios.slice(1);
}

function bounded(attributes: Attributes, name: string): number[] {
  const numbers = attributes.numbers(name, []);
  return numbers.length <= Math.sqrt(MAX_ANCHORS) ? numbers : unsupported(`a list of ${numbers.length} in "${name}"`);
}

/** FaceBoxes spreads several boxes of one size over a cell. */
function denseAnchors(attributes: Attributes, ratios: number[]): Anchor[] {
  const [densities, fixedRatios] = [bounded(attributes, 'density'), bounded(attributes, 'fixed_ratio')];
  const shapes = fixedRatios.length > 0 ? fixedRatios : [1, ...ratios];
  return bounded(attributes, 'fixed_size').flatMap((side, index) => {
    const density = Math.trunc(densities[index] ?? invalid('a fixed size has no density'));
    if (density * density * shapes.length > MAX_ANCHORS) unsupported(`a density of ${density}`);
    const gap = Math.trunc(side / density);
    const shifts = count(density).map((place) => (place + 0.5) * gap - Math.trunc(side / 2));
    return shapes.flatMap((ratio) =>
      shifts.flatMap((y) => shifts.map((x): Anchor => ({ ...shaped(side, ratio), shift: [x, y], isCut: true }))),
    );
  });
}

const priorBox: Translator = (operands) => {
  const { attributes, input } = operands;
  const ratios = ratiosOf(attributes);
  const [least, most] = [bounded(attributes, 'min_size'), bounded(attributes, 'max_size')];
  const scalesAll = attributes.flag('scale_all_sizes', true);
  const squaresFirst = attributes.flag('min_max_aspect_ratios_order', true);
  const sized = least.flatMap((side, index) => {
    const larger = most[index] === undefined ? [] : [shaped(Math.sqrt(side * most[index]), 1)];
    const base = scalesAll ? side : index === least.length - 1 ? least[0] : undefined;
    const rectangles = base === undefined ? [] : ratios.map((ratio) => shaped(base, ratio));
    return [shaped(side, 1), ...(squaresFirst ? [...larger, ...rectangles] : [...rectangles, ...larger])];
  });
  const dense = denseAnchors(attributes, ratios);
  const [step, offset] = [attributes.number('step', 0), attributes.number('offset')];
  if (scalesAll) {
    const grid = step ? { steps: g.scalar('float32', step), offset } : { offset: 0.5 };
    return priors(operands, [...dense, ...sized], grid);
  }
  // MXNet gives sizes and the step as fractions of the picture's height.
  if (dense.length > 0 || most.length > 0) unsupported('scale_all_sizes="false" with fixed or largest sizes');
  const [rows, unit] = [0, 1].map((index) => g.cast(g.gather(input(index), 0, 0), 'float32')) as [Value, Value];
  const steps = step === -1 ? g.divide(unit, rows) : g.multiply(unit, step);
  return priors(operands, sized, step ? { steps, offset, unit } : { offset: 0.5, unit });
};

export const PRIORS: Translators = { PriorBox: priorBox, PriorBoxClustered: clustered };
