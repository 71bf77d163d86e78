import * as g from '@inferloom/graph/build';
import { count, invalid, unsupported, type Value } from '@inferloom/graph/build';
import type { Attributes } from '../../attributes';
import { XmlAttributes } from '../attributes';
import { childrenOf, type Layer } from '../document';
import type { Translator, Translators } from './operands';

const MAX_STEPS = 1024;

/** The pieces of an input that the steps take in turn. Its bounds lie between elements, so -1 is after the last. */
function piecesOf(x: Value, link: Attributes): Value[] {
  const [axis, size] = [link.integer('axis'), link.integer('part_size', 1)];
  const bound = (place: number): number => (place < 0 ? place + g.lengthOf(x, axis) + 1 : place);
  const [start, end] = [bound(link.integer('start', 0)), bound(link.integer('end', -1))];
  const [stride, steps] = [link.integer('stride', 1), Math.abs(end - start) / size];
  if (Math.abs(stride) !== size || !Number.isInteger(steps) || steps < 1)
    unsupported('a sliced input with gaps or overlaps');
  if (steps > MAX_STEPS) unsupported(`a loop of more than ${MAX_STEPS} steps`);
  const pieces = count(steps).map((step) => Math.min(start, end) + step * size);
  return (stride < 0 ? pieces.reverse() : pieces).map((from) => g.slice(x, [{ axis, start: from, end: from + size }]));
}

/** Unrolls the loop, in which older converters wrap a recurrent cell. */
const tensorIterator: Translator = ({ layer, input, run }) => {
  const body = layer.body ?? invalid('it has no body');
  const byId = new Map(body.map((each) => [each.id, each]));
  const inner = (id: string): Layer => byId.get(id) ?? invalid(`its body has no layer ${id}`);
  const entries = (...path: string[]): Attributes[] =>
    childrenOf(layer.element, ...path).map(({ attributes }) => new XmlAttributes(attributes));
  const isSliced = (link: Attributes): boolean => link.text('axis', '') !== '';

  const parameters = new Map<Layer, Value>();
  const slicedInputs = new Map<Layer, Value[]>();
  for (const link of entries('port_map', 'input')) {
    const [parameter, x] = [inner(link.text('internal_layer_id')), input(link.integer('external_port_id'))];
    if (isSliced(link)) slicedInputs.set(parameter, piecesOf(x, link));
    else parameters.set(parameter, x);
  }
  const [steps, other] = new Set([...slicedInputs.values()].map(({ length }) => length));
  if (!steps || other) return invalid('its inputs do not settle a number of steps');

  const carried = entries('back_edges', 'edge').map((edge) =>
    [edge.text('from-layer'), edge.text('to-layer')].map(inner),
  );
  const resultOf = (results: Map<Layer, Value>, of: Layer): Value =>
    results.get(of) ?? invalid(`"${of.name}" is no Result`);
  const history = count(steps).map((step) => {
    for (const [parameter, pieces] of slicedInputs) parameters.set(parameter, pieces[step] as Value);
    const results = run(body, parameters);
    for (const [from, to] of carried as [Layer, Layer][]) parameters.set(to, resultOf(results, from));
    return results;
  });
  return entries('port_map', 'output')
    .sort((a, b) => a.integer('external_port_id') - b.integer('external_port_id'))
    .map((link) => {
      const values = history.map((results) => resultOf(results, inner(link.text('internal_layer_id'))));
      if (!isSliced(link)) return values.at(-1) as Value;
      return g.concat(link.integer('stride', 1) < 0 ? values.reverse() : values, link.integer('axis'));
    });
};

export const ITERATOR: Translators = { TensorIterator: tensorIterator };
