import { failure, suggest } from '@inferloom/core';
import { unsupported } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import type { Shape } from '../shapes';
import { groupBy } from '../tables';
import type { Document } from './document';
import { nameOf, type Operation, type Operations, type Source, shapeIn, sourceOf } from './network';
import type { Signature_End } from './tensorflow_pb';
import { typeName } from './types';

/** A tensor that is an input or output of the model. */
export interface Endpoint {
  name: string;
  aliases: string[];
  source: Source;
  /** As far as the file declares them. */
  type?: string;
  shape?: Shape;
}

export type Side = 'feeds' | 'fetches';

/** Nothing reads these operators, but they are not outputs. */
const NO_RESULT =
  /^(NoOp|Assert|Placeholder|Iterator|(Ref)?(Switch|Enter)|Exit|NextIteration|While|Assign|Save|Restore|Merge.*Checkpoints|.*Apply|.*Summary)/;

function declaredBy({ op, settings }: Operation, index: number): Pick<Endpoint, 'type' | 'shape'> {
  const at = (name: string): unknown => (Array.isArray(settings[name]) ? settings[name][index] : undefined);
  const type = at('output_types') ?? (op.startsWith('Placeholder') ? settings.dtype : undefined);
  const shapes = [op.startsWith('Placeholder') && settings.shape, at('output_shapes'), at('_output_shapes')];
  const shape = shapes.map((each) => (each as { shape?: Shape })?.shape).find(Boolean);
  return { type: typeof type === 'string' ? type : undefined, shape };
}

function endpointAt(nodes: Operations, name: string, source: Source, side: Side): Endpoint {
  const node = nodes.get(source.node);
  if (!node) {
    const remedy = suggest(source.node, [...nodes.keys()], 'nodes');
    throw failure('invalid-config', `"${name}", among the ${side}, names no node.`, remedy);
  }
  const aliases = [nameOf(source), ...(source.index === 0 ? [source.node] : [])].filter((each) => each !== name);
  return { name, aliases, source, ...declaredBy(node, source.index) };
}

function signed(nodes: Operations, { name, info }: Signature_End, side: Side): Endpoint {
  if (!info?.tensor) return unsupported(`"${name}", which is sparse or ragged,`);
  const end = endpointAt(nodes, name, sourceOf(info.tensor), side);
  return { ...end, type: typeName(info.type), shape: shapeIn(info.shape) ?? end.shape };
}

/** A placeholder, or each tensor that a dataset gave. */
function feedsOf({ name, op, settings }: Operation): Source[] {
  const tensors = op === 'IteratorGetNext' ? [settings.output_types].flat().length : Number(op === 'Placeholder');
  return count(tensors).map((index) => ({ node: name, index }));
}

/** Nodes that follow from the feeds, and that nothing reads. */
function lastNodes(nodes: Operations, feeds: Endpoint[]): Operation[] {
  const readers = groupBy(nodes.values(), ({ inputs }) => inputs.map(({ node }) => node));
  const awaited = new Set([...nodes.values()].flatMap(({ after }) => after));
  const reached = new Set(feeds.map(({ source }) => source.node));
  for (const name of reached) for (const reader of readers.get(name) ?? []) reached.add(reader.name);
  // A conditional or a loop leaves Identity nodes that only its own control flow needed.
  const isLeftOver = ({ op, inputs }: Operation): boolean => {
    const before = nodes.get(inputs[0]?.node ?? '');
    return op === 'Identity' && (before?.loop !== undefined || before?.op === 'Switch');
  };
  const isLast = ({ name }: Operation): boolean => reached.has(name) && !readers.has(name) && !awaited.has(name);
  return [...nodes.values()].filter((node) => isLast(node) && !NO_RESULT.test(node.op) && !isLeftOver(node));
}

/** Those that the config names; else the signature's; else the placeholders, or the nodes at the end. */
export function endpointsOf(
  { network: { nodes }, signature }: Document,
  side: Side,
  names?: string[],
  feeds: Endpoint[] = [],
): Endpoint[] {
  const offered = signature?.[side === 'feeds' ? 'inputs' : 'outputs'];
  if (names) {
    return [...new Set(names)].map((name) => {
      const own = offered?.find((each) => each.name === name);
      return own ? signed(nodes, own, side) : endpointAt(nodes, name, sourceOf(name), side);
    });
  }
  if (offered) return offered.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map((each) => signed(nodes, each, side));
  const found =
    side === 'feeds'
      ? [...nodes.values()].flatMap(feedsOf)
      : lastNodes(nodes, feeds).map(({ name }) => ({ node: name, index: 0 }));
  return found.map((source) => endpointAt(nodes, source.index ? nameOf(source) : source.node, source, side));
}
