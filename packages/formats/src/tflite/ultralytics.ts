// Ultralytics appends its metadata to a TFLite file as JSON in a zip.

import * as z from 'zod/mini';
import { conform, parseJson } from '../format';
import { readUltralytics, type Ultralytics } from '../metadata/ultralytics';
import { appendedZip } from './metadata';
import type { Part } from './part';

const NAME = 'metadata.json';

const schema = z.object({
  names: z.record(z.string(), z.string()),
  stride: z.number(),
  imgsz: z.array(z.int()),
  task: z.string(),
  ...z.partial(
    z.object({
      version: z.string(),
      head: z.string(),
      description: z.string(),
      kpt_shape: z.array(z.int()),
      end2end: z.boolean(),
      args: z.object({ nms: z.optional(z.nullable(z.boolean())) }),
    }),
  ).shape,
});

export function ultralyticsOf({ inputs, outputs }: Part, file: Uint8Array): Ultralytics | undefined {
  const zip = appendedZip(file);
  const json = zip?.has(NAME) ? parseJson<{ author?: unknown } | null>(zip.read(NAME), NAME) : undefined;
  if (json?.author !== 'Ultralytics') return undefined;
  const { names, args, end2end, ...rest } = conform(schema, json, NAME);
  const entries = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, String(value)]));
  // The boxes come first, and a segment export's prototypes have their channels where the input does.
  const isChannelsLast = inputs[0]?.tensor.shape.at(-1) === 3;
  const ports = outputs
    .map(({ name, tensor: { shape } }) => ({
      name,
      type: 'float32' as const,
      shape: shape.length === 4 && isChannelsLast ? [0, 3, 1, 2].map((axis) => shape[axis] as number) : shape,
    }))
    .sort((a, b) => a.shape.length - b.shape.length);
  const read = readUltralytics(
    { ...entries, end2end: end2end || args?.nms ? 'True' : 'False' },
    ports,
    Object.values(names),
  );
  // Only the finished boxes of the newer, channels-first exports are in pixels.
  return { ...read, yolo: read.yolo && { ...read.yolo, normalised: isChannelsLast || read.yolo.format !== 'nms' } };
}
