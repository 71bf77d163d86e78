import { fromBinary } from '@bufbuild/protobuf';
import { failure, type GraphChoice, quoted, suggest } from '@inferloom/core';
import { invalid } from '@inferloom/graph/errors';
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
  throw failure(
    'invalid-config',
    `it has no graph with the tags "${wanted}".`,
    `Set "graph.tags" to those of ${quoted(known)}.`,
  );
}

function signatureIn({ signatures }: Pick<TaggedGraph, 'signatures'>, choice: GraphChoice): Signature | undefined {
  // The others are for setting the model up.
  const offered = signatures.filter(({ name }) => !name.startsWith('__'));
  const wanted = choice.signature ?? SERVING_DEFAULT;
  const found = offered.find(({ name }) => name === wanted);
  if (found) return found.signature;
  if (!choice.signature && offered.length < 2) return offered[0]?.signature;
  if (!choice.signature && choice.fetches) return undefined;
  const names = offered.map(({ name }) => name);
  throw failure(
    'invalid-config',
    `it has no signature "${wanted}".`,
    `Set "graph.signature". ${suggest(wanted, names, 'signatures')}`,
  );
}

function networkOf(graph: Graph | undefined): Network {
  const network = readNetwork(graph ?? invalid('it has no graph'));
  for (const { nodes } of [network, ...network.functions.values()]) restoreLoops(nodes);
  return network;
}

function decoded<T>(work: () => T): T {
  try {
    return work();
  } catch {
    return invalid('it is not a whole TensorFlow graph');
  }
}

export function readDocument(bytes: Uint8Array, choice: GraphChoice): Document {
  const options = { readUnknownFields: false };
  if (!isSavedModel(bytes)) {
    if (choice.signature || choice.tags)
      throw failure(
        'invalid-config',
        'a frozen graph has no signatures or tags.',
        'Use "graph.feeds" and "graph.fetches".',
      );
    return { network: networkOf(decoded(() => fromBinary(GraphSchema, bytes, options))) };
  }
  const chosen = tagged(decoded(() => fromBinary(SavedModelSchema, bytes, options)).graphs, choice.tags);
  const restore = chosen.saver?.restoreNode;
  return {
    network: networkOf(chosen.graph),
    signature: signatureIn(chosen, choice),
    restore: restore && sourceOf(restore).node,
  };
}
