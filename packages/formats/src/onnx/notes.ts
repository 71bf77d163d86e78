import { create } from '@bufbuild/protobuf';
import * as z from 'zod/mini';
import { conform, parseJson, type ReadModel } from '../format';
import { EntrySchema, type Model } from './onnx_pb';

/** What ONNX has no field for. It goes in the metadata, so that a quantised copy is used just as its original was. */
export type Notes = Pick<ReadModel, 'labels' | 'preprocessing'>;

const KEY = 'inferloom';
const side = z.int().check(z.gte(1));
const schema = z.object({
  labels: z.optional(z.array(z.string())),
  preprocessing: z.optional(
    z.object({
      size: z.tuple([side, side]),
      resize: z.enum(['stretch', 'cover']),
      cropFraction: z.number().check(z.gt(0), z.lte(1)),
      cropRounding: z.optional(z.enum(['down', 'even'])),
      filter: z.enum(['nearest', 'triangle', 'bicubic']),
      mean: z.array(z.number()),
      scale: z.array(z.number()),
    }),
  ),
});

export function readNotes({ metadataProps }: Model, address: string): Notes {
  const text = metadataProps.find(({ key }) => key === KEY)?.value;
  const title = `The "${KEY}" metadata of ${address}`;
  return text ? conform(schema, parseJson(new TextEncoder().encode(text), title), title) : {};
}

export function writeNotes(model: Model, { labels, preprocessing }: Notes): void {
  if (!labels && !preprocessing) return;
  const entry = create(EntrySchema, { key: KEY, value: JSON.stringify({ labels, preprocessing }) });
  model.metadataProps = [...model.metadataProps.filter(({ key }) => key !== KEY), entry];
}
