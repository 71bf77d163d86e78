import type { Graph } from '@inferloom/graph/graph';
import * as z from 'zod/mini';
import { conform, parseJson, type ReadModel } from '../format';

/** What ONNX has no field for. It goes in the metadata, so that a quantised copy is used just as its original was. */
export type Notes = Pick<ReadModel, 'labels' | 'preprocessing' | 'postprocessing'>;

const KEY = 'inferloom';
const side = z.int().check(z.gte(1));
const schema = z.object({
  labels: z.optional(z.array(z.string())),
  activation: z.optional(z.enum(['none', 'softmax', 'sigmoid'])),
  preprocessing: z.optional(
    z.object({
      size: z.optional(z.tuple([side, side])),
      edges: z.optional(z.object({ shortest: side, longest: z.optional(side) })),
      resize: z.enum(['stretch', 'contain', 'cover']),
      pad: z.optional(z.int().check(z.gte(0), z.lte(255))),
      cropFraction: z.optional(z.number().check(z.gt(0), z.lte(1))),
      cropRounding: z.optional(z.enum(['down', 'even'])),
      filter: z.enum(['nearest', 'bilinear', 'triangle', 'bicubic']),
      mean: z.array(z.number()),
      scale: z.array(z.number()),
    }),
  ),
});

export function readNotes({ metadata }: Graph, address: string): z.output<typeof schema> {
  const text = metadata[KEY];
  const title = `The "${KEY}" metadata of ${address}`;
  return text ? conform(schema, parseJson(new TextEncoder().encode(text), title), title) : {};
}

export function withNotes(graph: Graph, { labels, preprocessing, postprocessing }: Notes): Graph {
  const activation = postprocessing?.activation === 'unknown' ? undefined : postprocessing?.activation;
  if (!labels && !preprocessing && !activation) return graph;
  return { ...graph, metadata: { ...graph.metadata, [KEY]: JSON.stringify({ labels, preprocessing, activation }) } };
}
