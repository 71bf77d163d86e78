import { type DescMessage, fromBinary, type MessageShape } from '@bufbuild/protobuf';
import { failure, type GraphChoice, quoted, suggest } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
import { namesOf } from '@inferloom/graph/nodes';
import { guarded } from '../guarded';
import { restoreLoops } from './frames';
import { type Network, readNetwork, sourceOf } from './network';
import { isSavedModel } from './sniff';
import { type Graph, GraphSchema, SavedModelSchema, type Signature, type TaggedGraph } from './tensorflow_pb';

export interface Document {
  network: Network;
  signature?: Signature;
  /** The node that reads the checkpoint. */
  restore?: string;
}

const [SERVE, SERVING_DEFAULT] = ['serve', 'serving_default'];

function tagged(graphs: TaggedGraph[], given: string[] | undefined): TaggedGraph {
  const keyOf = (tags: string[] = []): string => [...new Set(tags)].sort().join(', ');
  const known = graphs.map(({ about }) => keyOf(about?.tags));
  const wanted = keyOf(given ?? [SERVE]);
  const found = graphs[known.indexOf(wanted)] ?? (!given && graphs.length === 1 ? graphs[0] : undefined);
  if (found) return found;
  const remedy = `Set "graph.tags" to those of ${quoted(known)}.`;
  throw failure('invalid-config', `it has no graph with the tags "${wanted}".`, remedy);
}

function signatureIn({ signatures }: Pick<TaggedGraph, 'signatures'>, choice: GraphChoice): Signature | undefined {
  // The others are for setting the model up.
  const offered = signatures.filter(({ name }) => !name.startsWith('__'));
  const wanted = choice.signature ?? SERVING_DEFAULT;
  const found = offered.find(({ name }) => name === wanted);
  if (found) return found.signature;
  if (!choice.signature && offered.length < 2) return offered[0]?.signature;
  if (!choice.signature && choice.fetches) return undefined;
  const remedy = `Set "graph.signature". ${suggest(wanted, namesOf(offered), 'signatures')}`;
  throw failure('invalid-config', `it has no signature "${wanted}".`, remedy);
}

function networkOf(graph: Graph | undefined): Network {
  const network = readNetwork(graph ?? invalid('it has no graph'));
  for (const { nodes } of [network, ...network.functions.values()]) restoreLoops(nodes);
  return network;
}

const decode = <Schema extends DescMessage>(schema: Schema, bytes: Uint8Array): MessageShape<Schema> =>
  guarded('it is not a whole TensorFlow graph', () => fromBinary(schema, bytes, { readUnknownFields: false }));

export function readDocument(bytes: Uint8Array, choice: GraphChoice): Document {
  if (!isSavedModel(bytes)) {
    const remedy = 'Use "graph.feeds" and "graph.fetches".';
    if (choice.signature || choice.tags)
      throw failure('invalid-config', 'a frozen graph has no signatures or tags.', remedy);
    return { network: networkOf(decode(GraphSchema, bytes)) };
  }
  const chosen = tagged(decode(SavedModelSchema, bytes).graphs, choice.tags);
  const restore = chosen.saver?.restoreNode;
  return {
    network: networkOf(chosen.graph),
    signature: signatureIn(chosen, choice),
    restore: restore && sourceOf(restore).node,
  };
}
