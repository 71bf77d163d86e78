import * as g from '@inferloom/graph/build';
import { invalid } from '@inferloom/graph/build';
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
  function callAt(ref: TensorRef): Arguments {
    const layer = layers.get(ref.layer) ?? invalid(`there is no layer "${ref.layer}"`);
    const isShifted =
      savedBy.major >= 3 ? layer.type === 'Functional' && ends.includes(ref) : lowest.get(ref.layer) === 1;
    const given = layer.calls[layer.calls.length === 1 ? 0 : ref.call - Number(isShifted)];
    return given ?? invalid(`the layer "${ref.layer}" has no call ${ref.call}`);
  }

  const done = new Map<Arguments, KerasTensor[]>();
  const tensorAt = (ref: TensorRef): KerasTensor =>
    fed.get(ref.layer) ??
    done.get(callAt(ref))?.[ref.output] ??
    invalid(`the layer "${ref.layer}" has no output ${ref.output}`);
  const filled = (tree: unknown): unknown =>
    mapTree(tree, (part) => (part instanceof TensorRef ? tensorAt(part) : undefined));

  const owners = new Map(model.children.flatMap((layer) => layer.calls.map((given) => [given, layer])));
  const callsAt = (refs: TensorRef[]): Arguments[] => refs.filter(({ layer }) => !fed.has(layer)).map(callAt);
  const onCycle = (given: Arguments): never => invalid(`the layer "${owners.get(given)?.name}" reads its own output`);
  // In the file's order, which is Keras's own and decides which layers see a mask.
  const listed = model.children.filter(({ calls }) => calls.length === 1).map(({ name }) => new TensorRef(name, 0, 0));
  for (const given of g.sourcesFirst(callsAt([...listed, ...ends]), (each) => callsAt(refsIn(each)), onCycle))
    done.set(given, call(owners.get(given) as Layer, filled(given) as Arguments));
  return ends.map(tensorAt);
}
