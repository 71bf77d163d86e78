import * as g from '@inferloom/graph/build';
import { count, invalid, isKnown, mayEqual, product, show, unsupported, type Value } from '@inferloom/graph/build';
import { JavaStream } from './stream';

/** Takes `from` to 0 and `from + width` to 1, for each feature or channel. */
interface Statistics {
  from: Float32Array;
  width: Float32Array;
}

/** The range that 0 to 1 is then scaled to. */
type Target = [least: number, most: number];

export type Scaling = Statistics & { target: Target };

/** By the number of each input and output. */
export interface Normaliser {
  features: Map<number, Scaling>;
  labels: Map<number, Scaling>;
}

const UNIT: Target = [0, 1];
/** ND4J's minimum for a deviation or a range. */
const MIN_WIDTH = 1e-5;
const MAX_PORTS = 1024;

function readStatistics(stream: JavaStream, isRange: boolean): Statistics {
  const [from, second] = [stream.floats().data, stream.floats().data];
  if (from.length !== second.length) invalid('its statistics differ in length');
  return { from, width: second.map((each, i) => Math.max(MIN_WIDTH, isRange ? each - (from[i] as number) : each)) };
}

const readTarget = (stream: JavaStream): Target => [stream.double(), stream.double()];
const ports = (length: number): number[] =>
  length > MAX_PORTS ? invalid(`it is for ${length} arrays`) : count(length);

function readUniform(stream: JavaStream, isRange: boolean, isMulti: boolean): Normaliser {
  const hasLabels = stream.flag();
  const [inputs, outputs] = isMulti ? [stream.int(), stream.int()] : [1, 1];
  const target = isRange ? readTarget(stream) : UNIT;
  const read = (length: number): Map<number, Scaling> =>
    new Map(ports(length).map((index) => [index, { ...readStatistics(stream, isRange), target }]));
  return { features: read(inputs), labels: read(hasLabels ? outputs : 0) };
}

/** A strategy is 0 for none, 1 to standardise, or 2 with a target. One for a port overrides the general one. */
function readHybrid(stream: JavaStream): Normaliser {
  const byPort = <T>(read: () => T): Map<number, T> => new Map(ports(stream.int()).map(() => [stream.int(), read()]));
  const strategy = (): Target | undefined => [() => undefined, () => UNIT, () => readTarget(stream)][stream.int()]?.();
  const statistics = count(2).map(() => byPort(() => readStatistics(stream, stream.int() === 2)));
  const [general, own] = [count(2).map(strategy), count(2).map(() => byPort(strategy))];
  const [features, labels] = statistics.map((all, side) => {
    const scalings = [...all].flatMap(([index, each]): [number, Scaling][] => {
      const target = own[side]?.get(index) ?? general[side];
      return target ? [[index, { ...each, target }]] : [];
    });
    return new Map(scalings);
  });
  return { features, labels } as Normaliser;
}

export function readNormaliser(bytes: Uint8Array): Normaliser {
  // Up to 0.8 it was a serialised Java object.
  if (bytes[0] === 0xac) unsupported("a normaliser in Java's own serialisation");
  const stream = new JavaStream(bytes);
  if (stream.text() !== 'NORMALIZER' || stream.int() !== 1) invalid('it does not hold a normaliser');
  const type = stream.text();
  if (/^(MULTI_)?(STANDARDIZE|MIN_MAX)$/.test(type))
    return readUniform(stream, type.endsWith('MIN_MAX'), type.startsWith('MULTI'));
  if (type === 'MULTI_HYBRID') return readHybrid(stream);
  if (type !== 'IMAGE_MIN_MAX') unsupported(`the normaliser "${type === 'CUSTOM' ? stream.text() : type}"`);
  const scaling = { target: readTarget(stream), from: Float32Array.of(0), width: Float32Array.of(stream.double()) };
  return { features: new Map([[0, scaling]]), labels: new Map() };
}

/** Statistics lie along axis 1. Those fitted to flattened images also apply to the images. */
function shaped(numbers: Float32Array, x: Value): Value {
  const [item, { length }] = [x.shape.slice(1), numbers];
  if (item.every(isKnown) && product(item) === length) return g.constant('float32', item, numbers);
  if (length !== 1 && !mayEqual(item[0], length)) invalid(`its ${length} statistics do not suit ${show(x.shape)}`);
  return g.alongAxis(g.constant('float32', [length], numbers), x);
}

export function normalise(x: Value, { from, width, target: [least, most] }: Scaling): Value {
  const unit = g.divide(g.subtract(x, shaped(from, x)), shaped(width, x));
  return least === 0 && most === 1 ? unit : g.add(g.multiply(unit, most - least), least);
}

export function revert(y: Value, { from, width, target: [least, most] }: Scaling): Value {
  const unit = least === 0 && most === 1 ? y : g.divide(g.subtract(y, least), most - least);
  return g.add(g.multiply(unit, shaped(width, y)), shaped(from, y));
}
