import { invalid } from '@inferloom/graph/errors';
import type { Arguments, KerasVersion, Layer } from './config';
import type { KerasTensor } from './layers/call';
import { leavesOf, mapTree, refFrom, TensorRef } from './python-json';

/** A functional model's `input_layers` or `output_layers`, in Keras's order. */
export function endpointsOf({ options }: Layer, side: 'input' | 'output'): TensorRef[] {
  const ends = leavesOf(mapTree(options[`${side}_layers`], refFrom));
  return ends.length > 0 && ends.every((end) => end instanceof TensorRef) ? ends : invalid(`its ${side}s are missing`);
}

const refsIn = ({ positional, named }: Arguments): TensorRef[] =>
  leavesOf([positional, named]).filter((leaf) => leaf instanceof TensorRef);

/** Makes each call once, after those that it reads. */
export function runFunctional(
  model: Layer,
  inputs: KerasTensor[],
  savedBy: KerasVersion,
  call: (layer: Layer, given: Arguments) => KerasTensor[],
): KerasTensor[] {
  const layers = new Map(model.children.map((layer) => [layer.name, layer]));
  const [starts, ends] = [endpointsOf(model, 'input'), endpointsOf(model, 'output')];
  if (starts.length !== inputs.length) invalid(`it takes ${starts.length} inputs, but is given ${inputs.length}`);
  const fed = new Map(starts.map(({ layer }, index) => [layer, inputs[index] as KerasTensor]));

  // Keras counts the making of a nested model as its first call, in some places and releases.
  const lowest = new Map<string, number>();
  const inner = model.children.flatMap(({ calls }) => calls.flatMap(refsIn));
  for (const { layer, call } of [...inner, ...ends]) lowest.set(layer, Math.min(call, lowest.get(layer) ?? call));
  function sourceOf(ref: TensorRef): { layer: Layer; given: Arguments } {
    const layer = layers.get(ref.layer) ?? invalid(`there is no layer "${ref.layer}"`);
    const isShifted =
      savedBy.major >= 3 ? layer.type === 'Functional' && ends.includes(ref) : lowest.get(ref.layer) === 1;
    const given = layer.calls[layer.calls.length === 1 ? 0 : ref.call - Number(isShifted)];
    return { layer, given: given ?? invalid(`the layer "${ref.layer}" has no call ${ref.call}`) };
  }

  const done = new Map<Arguments, KerasTensor[]>();
  const isReady = (ref: TensorRef): boolean => fed.has(ref.layer) || done.has(sourceOf(ref).given);
  const tensorAt = (ref: TensorRef): KerasTensor =>
    fed.get(ref.layer) ??
    done.get(sourceOf(ref).given)?.[ref.output] ??
    invalid(`the layer "${ref.layer}" has no output ${ref.output}`);
  const filled = (tree: unknown): unknown =>
    mapTree(tree, (part) => (part instanceof TensorRef ? tensorAt(part) : undefined));

  // With a stack of its own, since a network may be deeper than the call stack.
  const waiting = new Set<Arguments>();
  // In the file's order, which is Keras's own and decides which layers see a mask.
  const listed = model.children.filter(({ calls }) => calls.length === 1).map(({ name }) => new TensorRef(name, 0, 0));
  const pending = [...listed, ...ends].reverse();
  for (let ref = pending.pop(); ref; ref = pending.pop()) {
    if (isReady(ref)) continue;
    const { layer, given } = sourceOf(ref);
    const missing = refsIn(given).filter((each) => !isReady(each));
    if (missing.length === 0) done.set(given, call(layer, filled(given) as Arguments));
    else if (waiting.has(given)) invalid(`the layer "${layer.name}" reads its own output`);
    else for (const each of [ref, ...missing.reverse()]) pending.push(each);
    waiting.add(given);
  }
  return ends.map(tensorAt);
}
