import * as g from '@inferloom/graph/build';
import { axisIn, count, invalid, type Value } from '@inferloom/graph/build';
import type { Operands, Translator, Translators } from './operands';

const image = (x: Value) => g.eachLength(g.ofRank(x, 4)) as [Value, Value, Value, Value];
const positive = (size = 0): number => (size > 0 ? size : invalid(`${size} is not the size of a block`));

function blockOf({ attributes }: Operands): [size: number, blocksFirst: boolean] {
  const mode = attributes.choice('mode', ['blocks_first', 'depth_first']);
  return [positive(attributes.integer('block_size', 1)), mode === 'blocks_first'];
}

const depthToSpace: Translator = (operands) => {
  const [size, blocksFirst] = blockOf(operands);
  const [batch, channels, height, width] = image(operands.input());
  const depth = g.divide(channels, size * size);
  const parts = [batch, ...(blocksFirst ? [size, size, depth] : [depth, size, size]), height, width];
  const order = blocksFirst ? [0, 3, 4, 1, 5, 2] : [0, 1, 4, 2, 5, 3];
  return g.rearrange(operands.input(), parts, order, [batch, depth, g.multiply(height, size), g.multiply(width, size)]);
};

const spaceToDepth: Translator = (operands) => {
  const [size, blocksFirst] = blockOf(operands);
  const [batch, channels, height, width] = image(operands.input());
  const [rows, columns] = [g.divide(height, size), g.divide(width, size)];
  const parts = [batch, channels, rows, size, columns, size];
  const order = blocksFirst ? [0, 3, 5, 1, 2, 4] : [0, 1, 3, 5, 2, 4];
  return g.rearrange(operands.input(), parts, order, [batch, g.multiply(channels, size * size), rows, columns]);
};

/** Darknet reads the map as if it had fewer channels and a larger size, and trained weights depend on that. */
const reorgYolo: Translator = ({ attributes, input }) => {
  const size = positive(attributes.integers('stride')[0]);
  const [batch, channels, height, width] = image(input());
  const parts = [batch, g.divide(channels, size * size), height, size, width, size];
  const result = [batch, g.multiply(channels, size * size), g.divide(height, size), g.divide(width, size)];
  return g.rearrange(input(), parts, [0, 3, 5, 1, 2, 4], result);
};

const shuffleChannels: Translator = ({ attributes, input }) => {
  const x = input();
  const axis = axisIn(x.shape.length, attributes.integer('axis', 1));
  const groups = positive(attributes.integer('group', 1));
  const parts = (g.eachLength(x) as (Value | number)[]).toSpliced(
    axis,
    1,
    groups,
    g.divide(g.lengthsOf(x, axis), groups),
  );
  return g.rearrange(x, parts, count(parts.length).toSpliced(axis, 2, axis + 1, axis), [g.shapeOf(x)]);
};

function blocksOf({ input }: Operands): number[] {
  const blocks = g.numbersIn(input(1), 'a block').map(positive);
  return blocks.length === input().shape.length ? blocks.slice(1) : invalid(`[${blocks}] is not its block`);
}

const toBatch: Translator = (operands) => {
  const { input } = operands;
  return g.spaceToBatch(g.pad(input(), g.shapeFrom(input(2), input(3))), blocksOf(operands));
};

const fromBatch: Translator = (operands) => {
  const { input } = operands;
  const whole = g.batchToSpace(input(), blocksOf(operands));
  const [starts, ends] = [g.numbersIn(input(2), 'a crop'), g.numbersIn(input(3), 'a crop')];
  const cuts = starts.map((start, axis) => ({ axis, start, end: -(ends[axis] ?? 0) || undefined }));
  return g.slice(whole, cuts);
};

export const BLOCKS: Translators = {
  DepthToSpace: depthToSpace,
  SpaceToDepth: spaceToDepth,
  ReorgYolo: reorgYolo,
  ShuffleChannels: shuffleChannels,
  SpaceToBatch: toBatch,
  BatchToSpace: fromBatch,
};
