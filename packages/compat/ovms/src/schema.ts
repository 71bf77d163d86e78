import { choice, options } from '@inferloom/core';
import * as z from 'zod/mini';
import { MAX_SHARDS } from './steps/demultiply';

const name = z.string().check(z.minLength(1));
const positive = z.int().check(z.gte(1));
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const forTensors = z.union([z.string(), z.record(z.string(), z.string())]);

const oneKey = (remedy: string) =>
  z.refine<object>((value) => Object.keys(value).length === 1, `This must have exactly one key.\n${remedy}`);

const model = options({
  name,
  base_path: name,
  shape: z.optional(forTensors),
  batch_size: z.optional(z.union([z.string(), z.int()])),
  layout: z.optional(forTensors),
  model_version_policy: z.optional(
    options({
      latest: z.optional(options({ num_versions: positive })),
      specific: z.optional(options({ versions: z.array(positive) })),
      all: z.optional(options({})),
    }).check(oneKey('Keep one of "latest", "specific" and "all".')),
  ),
  target_device: z.optional(z.string()),
  nireq: z.optional(z.int().check(z.gte(0))),
  plugin_config: z.optional(z.record(z.string(), scalar)),
  allow_cache: z.optional(z.boolean()),
  stateful: z.optional(z.boolean()),
  idle_sequence_cleanup: z.optional(z.boolean()),
  low_latency_transformation: z.optional(z.boolean()),
  max_sequence_number: z.optional(z.int()),
  custom_loader_options: z.optional(z.record(z.string(), z.unknown())),
});

const source = options({ node_name: name, data_item: name });
const links = z.array(z.record(z.string(), source).check(oneKey('Write each link as an item of its own.')));
const demultiplyCount = z.optional(z.int().check(z.gte(-1), z.lte(MAX_SHARDS)));

const node = options({
  name,
  type: choice('DL model', 'custom'),
  model_name: z.optional(name),
  version: z.optional(positive),
  library_name: z.optional(name),
  params: z.optional(z.record(z.string(), scalar)),
  inputs: links,
  outputs: z.array(options({ data_item: name, alias: name })),
  demultiply_count: demultiplyCount,
  gather_from_node: z.optional(name),
});

const pipeline = options({
  name,
  inputs: z.array(name),
  nodes: z.array(node),
  outputs: links,
  demultiply_count: demultiplyCount,
});

const library = options({ name, base_path: name });
const metrics = options({ enable: z.boolean(), metrics_list: z.optional(z.array(z.string())) });

export const ovmsSchema = options({
  model_config_list: z.array(options({ config: model })),
  custom_node_library_config_list: z.optional(z.array(library)),
  pipeline_config_list: z.optional(z.array(pipeline)),
  monitoring: z.optional(options({ metrics })),
  mediapipe_config_list: z.optional(z.array(z.object({ name }))),
  custom_loader_config_list: z.optional(z.array(z.unknown())),
});

export const mappingSchema = options({
  inputs: z.optional(z.record(z.string(), name)),
  outputs: z.optional(z.record(z.string(), name)),
});

export type OvmsConfig = z.output<typeof ovmsSchema>;
export type ModelEntry = z.output<typeof model>;
export type PipelineEntry = z.output<typeof pipeline>;
export type NodeEntry = z.output<typeof node>;
export type Links = z.output<typeof links>;
export type Metrics = z.output<typeof metrics>;
/** From the names in a model to those that clients use. */
export type Mapping = z.output<typeof mappingSchema>;
