// Lowering gives every operator a layer of its own. This pass moves element-wise work into
// the epilogue of the layer that produces its input, and explicit padding into the convolution that follows.
// A layer that may broadcast stays apart, since the layer before would have to make more pixels than it has.
import { type FeatureMap, isPadded, type Pads } from '../program/buffers';
import { type CopyLayer, countReads, hasHeads, type Layer, type Operation } from '../program/kernels';

const takesAllChannels = ({ input, output, picks: [first = [], ...rest] }: CopyLayer): boolean =>
  rest.length === 0 &&
  input.channels === output.channels &&
  first.length === input.channels &&
  first.every((channel, index) => channel === index);
const onlyPads = (layer?: Layer): layer is CopyLayer =>
  layer?.kind === 'copy' &&
  takesAllChannels(layer) &&
  layer.factor.every((each) => each === 1) &&
  layer.pads.every((pad) => pad >= 0);
const isElementwise = (layer?: Layer): layer is CopyLayer => onlyPads(layer) && !isPadded(layer.pads);

/** A map, and the element-wise layer, if any, that leads from it to an operand. */
interface Way {
  from: FeatureMap;
  writer?: CopyLayer;
}

/** It changes the layers, all of which the results must need. */
export function fuse(layers: Layer[], results: FeatureMap[]): Layer[] {
  const reads = countReads(layers, results);
  const fused: Layer[] = [];
  const positionOf = (map?: FeatureMap): number => fused.findLastIndex(({ output }) => output === map);
  /** The layer that writes a map, if just one reads it. */
  const soleWriter = (map?: FeatureMap): Layer | undefined =>
    map && reads.get(map) === 1 ? fused[positionOf(map)] : undefined;
  const remove = (layer: Layer): void => void fused.splice(fused.indexOf(layer), 1);
  /** Both operations commute. */
  const orders = ({ input, other }: Layer): [FeatureMap, FeatureMap | undefined][] =>
    other
      ? [
          [input, other],
          [other, input],
        ]
      : [[input, other]];

  /** Where both operands are functions of one map, the layer becomes a function of that map too. */
  function findFork(layer: CopyLayer): void {
    const [first, ...later] = layer.epilogue;
    if (first?.kind !== 'combine') return;
    const waysTo = (map?: FeatureMap): Way[] => {
      const writer = soleWriter(map);
      const itself = { from: map as FeatureMap };
      return isElementwise(writer) && !writer.other ? [itself, { from: writer.input, writer }] : [itself];
    };
    for (const left of waysTo(layer.input)) {
      const right = waysTo(layer.other).find(({ from }) => from === left.from);
      if (!right) continue;
      for (const { writer } of [left, right]) if (writer) remove(writer);
      reads.set(left.from, (reads.get(left.from) as number) - 1);
      const [a = [], b = []] = [left.writer?.epilogue, right.writer?.epilogue];
      const fork: Operation = { kind: 'fork', by: first.by, left: a, right: b };
      Object.assign(layer, { input: left.from, other: undefined, epilogue: [fork, ...later] });
      return;
    }
  }

  function joinWriter(layer: CopyLayer): boolean {
    for (const [x, other] of orders(layer).sort(([a], [b]) => positionOf(b) - positionOf(a))) {
      const writer = soleWriter(x);
      if (!writer || !canTake(writer, layer.epilogue, other)) continue;
      // It must wait for its second operand.
      if (positionOf(other) > positionOf(x)) {
        remove(writer);
        fused.push(writer);
      }
      for (const operation of layer.epilogue) append(writer, operation);
      writer.other ??= other;
      writer.output = layer.output;
      return true;
    }
    return false;
  }

  for (const layer of layers) {
    const before = soleWriter(layer.input);
    if (isElementwise(layer)) {
      findFork(layer);
      if (!layer.isBroadcast && joinWriter(layer)) continue;
    } else if ('filters' in layer && onlyPads(before) && before.epilogue.length === 0) {
      remove(before);
      const pads = layer.window.pads.map((pad, side) => pad + (before.pads[side] as number)) as unknown as Pads;
      Object.assign(layer, { input: before.input, window: { ...layer.window, pads } });
    }
    fused.push(layer);
  }
  return fused;
}

function canTake(writer: Layer, operations: Operation[], other?: FeatureMap): boolean {
  if (hasHeads(writer) || writer.kind === 'quantise') return false;
  // The zeros that a copy adds skip its epilogue, and its parts would each need their own constants.
  if (writer.kind === 'copy' && (isPadded(writer.pads) || (writer.picks[0]?.length ?? 0) < writer.output.channels))
    return operations.every(({ kind }) => kind === 'round');
  return !other || (!writer.other && writer.kind !== 'import' && writer.kind !== 'sequence');
}

function append(layer: Layer, operation: Operation): void {
  const last = layer.epilogue.at(-1);
  if (operation.kind === 'affine') {
    const scaled = (values: Float32Array) => values.map((value, i) => value * (operation.scale[i] as number));
    const shifted = (values: Float32Array) => scaled(values).map((value, i) => value + (operation.shift[i] as number));
    if (last?.kind === 'affine') {
      layer.epilogue.splice(-1, 1, { kind: 'affine', scale: scaled(last.scale), shift: shifted(last.shift) });
      return;
    }
    if (!last && 'filters' in layer) {
      Object.assign(layer, { scale: scaled(layer.scale), bias: shifted(layer.bias) });
      return;
    }
  }
  // Rounding has limits of its own, which can do the work of a ReLU before it.
  if (operation.kind === 'round' && last?.kind === 'clip' && last.least === 0 && last.most === Infinity) {
    layer.epilogue.splice(-1, 1, { ...operation, least: 0 });
    return;
  }
  layer.epilogue.push(operation);
}
