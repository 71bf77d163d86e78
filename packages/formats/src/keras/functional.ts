import { invalid } from '@inferloom/graph/errors';
import type { Arguments, Layer, Writer } from './config';
import type { Flow } from './layers/call';
import { Link, leavesOf, linkFrom, mapTree } from './python-json';

/** A functional model's `input_layers` or `output_layers`, in Keras's order. */
export function endsOf({ options }: Layer, side: 'input' | 'output'): Link[] {
  const ends = leavesOf(mapTree(options[`${side}_layers`], linkFrom));
  return ends.length > 0 && ends.every((end) => end instanceof Link) ? ends : invalid(`its ${side}s are missing`);
}

const linksIn = ({ positional, named }: Arguments): Link[] =>
  leavesOf([positional, named]).filter((leaf) => leaf instanceof Link);

/** Makes each call once, after those that it reads. */
export function runFunctional(
  model: Layer,
  inputs: Flow[],
  writer: Writer,
  call: (layer: Layer, given: Arguments) => Flow[],
): Flow[] {
  const layers = new Map(model.children.map((layer) => [layer.name, layer]));
  const [starts, ends] = [endsOf(model, 'input'), endsOf(model, 'output')];
  if (starts.length !== inputs.length) invalid(`it takes ${starts.length} inputs, but is given ${inputs.length}`);
  const fed = new Map(starts.map(({ layer }, index) => [layer, inputs[index] as Flow]));

  // Keras counts the making of a nested model as its first call, in some places and releases.
  const lowest = new Map<string, number>();
  const inner = model.children.flatMap(({ calls }) => calls.flatMap(linksIn));
  for (const { layer, call } of [...inner, ...ends]) lowest.set(layer, Math.min(call, lowest.get(layer) ?? call));
  function sourceOf(link: Link): { layer: Layer; given: Arguments } {
    const layer = layers.get(link.layer) ?? invalid(`there is no layer "${link.layer}"`);
    const isShifted =
      writer.major >= 3 ? layer.type === 'Functional' && ends.includes(link) : lowest.get(link.layer) === 1;
    const given = layer.calls[layer.calls.length === 1 ? 0 : link.call - Number(isShifted)];
    return { layer, given: given ?? invalid(`the layer "${link.layer}" has no call ${link.call}`) };
  }

  const done = new Map<Arguments, Flow[]>();
  const isReady = (link: Link): boolean => fed.has(link.layer) || done.has(sourceOf(link).given);
  const flowAt = (link: Link): Flow =>
    fed.get(link.layer) ??
    done.get(sourceOf(link).given)?.[link.output] ??
    invalid(`the layer "${link.layer}" has no output ${link.output}`);
  const filled = (tree: unknown): unknown => mapTree(tree, (part) => (part instanceof Link ? flowAt(part) : undefined));

  // With a stack of its own, since a network may be deeper than the call stack.
  const waiting = new Set<Arguments>();
  // In the file's order, which is Keras's own and decides which layers see a mask.
  const listed = model.children.filter(({ calls }) => calls.length === 1).map(({ name }) => new Link(name, 0, 0));
  const pending = [...listed, ...ends].reverse();
  for (let link = pending.pop(); link; link = pending.pop()) {
    if (isReady(link)) continue;
    const { layer, given } = sourceOf(link);
    const missing = linksIn(given).filter((each) => !isReady(each));
    if (missing.length === 0) done.set(given, call(layer, filled(given) as Arguments));
    else if (waiting.has(given)) invalid(`the layer "${layer.name}" reads its own output`);
    else for (const each of [link, ...missing.reverse()]) pending.push(each);
    waiting.add(given);
  }
  return ends.map(flowAt);
}
