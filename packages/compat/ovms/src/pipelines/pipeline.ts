import { type Config, defineStep, InferloomError, type KeyPath, plan } from '@inferloom/core';
import * as z from 'zod/mini';
import type { Context } from '../context';
import type { ModelVersion } from '../models/version';
import type { NodeEntry, PipelineEntry } from '../schema';
import type { Servable } from '../types';
import { ConfigBuilder } from './builder';
import { metadataOf, openInput } from './entry';
import { libraryUnit, stockNodeOf } from './library-unit';
import { modelUnit } from './model-unit';
import { orderNodes, readLinks } from './order';
import type { Unit } from './unit';
import { Wiring } from './wiring';

type Translated = Pick<Servable, 'config' | 'inputs' | 'outputs'>;
export type FindModel = (node: NodeEntry, at: KeyPath) => Promise<ModelVersion>;

const NOT_FOR = { 'DL model': ['library_name', 'params'], custom: ['model_name', 'version'] };

const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

export async function translatePipeline(
  pipeline: PipelineEntry,
  at: KeyPath,
  findModel: FindModel,
  context: Context,
): Promise<Translated> {
  const hasOwnSteps = pipeline.nodes.some((node) => node.type === 'custom' && !stockNodeOf(node, context));
  const builder = new ConfigBuilder(pipeline.name, hasOwnSteps);
  const wiring = new Wiring(builder, context);
  const links = readLinks(pipeline.outputs, [...at, 'outputs']);
  rejectDuplicates(pipeline.inputs, [...at, 'inputs'], context);
  const targets = links.map(({ target }) => target);
  rejectDuplicates(targets, [...at, 'outputs'], context);
  // Callers use the inputs' names, so those are reserved first.
  const keys = pipeline.inputs.map(builder.name);
  const entries = pipeline.inputs.map((name, index) => openInput(name, keys[index] as string, builder));
  const requested = entries.map(({ value }) => value);
  wiring.addEntry(requested, pipeline.demultiply_count, at);

  const ordered = orderNodes(pipeline, at, context);
  // Models download in parallel. Any failure is thrown by the loop below, in the nodes' order.
  await Promise.allSettled(
    ordered.filter(({ node }) => node.type !== 'custom').map((each) => findModel(each.node, each.at)),
  );
  for (const placed of ordered) {
    const { node } = placed;
    for (const key of NOT_FOR[node.type].filter((each) => each in node))
      context.notice([...placed.at, key], 'This has no effect.', `A "${node.type}" node does not take it.`);
    const usage = {
      inputs: [...new Set(placed.links.map(({ target }) => target))],
      outputs: [...new Set(node.outputs.map(({ data_item: item }) => item))],
    };
    const unit =
      node.type === 'custom'
        ? await libraryUnit(node, placed.at, usage, builder, context)
        : modelUnit(node.model_name as string, await findModel(node, placed.at), usage, builder);
    wiring.addNode(placed, unit as Unit);
  }

  const outputs = links.map((link) => ({
    name: link.target,
    value: builder.gather(wiring.find(link, 'The response'), 0),
  }));
  builder.config.outputs = Object.fromEntries(outputs.map(({ name, value }) => [name, value.reference()]));
  const inputs = entries.map(({ finish }) => finish(pipeline.demultiply_count !== undefined));
  return {
    config: await checked(builder, at, context),
    inputs: inputs.sort(byName),
    outputs: outputs.map(({ name, value }) => metadataOf(name, value.spec)).sort(byName),
  };
}

/** A model is served as a pipeline of one node, with the model's own inputs and outputs. */
export function pipelineForModel(name: string, { tensors }: ModelVersion): PipelineEntry {
  // A draft does not know the names, and `model.run` takes these for a model's only input and output.
  const inputs = tensors?.inputs.map(({ names }) => names[0] as string) ?? ['input'];
  const outputs = tensors?.outputs.map(({ names }) => names[0] as string) ?? ['output'];
  const linkTo = (node: string) => (item: string) => ({ [item]: { node_name: node, data_item: item } });
  const node: NodeEntry = {
    name: 'model',
    type: 'DL model',
    model_name: name,
    inputs: inputs.map(linkTo('request')),
    outputs: outputs.map((item) => ({ data_item: item, alias: item })),
  };
  return { name, inputs, nodes: [node], outputs: outputs.map(linkTo(node.name)) };
}

function rejectDuplicates(names: string[], at: KeyPath, context: Context): void {
  if (names.length === 0) throw context.fault(at, 'This is empty.', 'A pipeline needs an input and an output.');
  const seen = new Set<string>();
  for (const [index, name] of names.entries()) {
    if (seen.has(name)) throw context.fault([...at, index], `"${name}" is here twice.`, 'Rename or remove one.');
    seen.add(name);
  }
}

/** The finished config, once the native planner has accepted it. */
async function checked(builder: ConfigBuilder, at: KeyPath, context: Context): Promise<Config> {
  const { modules, models } = builder.config;
  const config: Config = { ...builder.config };
  if (modules.length === 0) delete config.modules;
  if (Object.keys(models).length === 0) delete config.models;
  const anything = { '*': 'tensor' } as const;
  const placeholders = [...builder.missingSteps].map((step) =>
    defineStep({ name: step, options: z.unknown(), inputs: anything, outputs: anything, run: () => ({}) }),
  );
  try {
    plan({ value: config }, [...(await context.host.steps(modules)), ...placeholders]);
    return config;
  } catch (thrown) {
    if (!(thrown instanceof InferloomError)) throw thrown;
    const { reason, remedy, where } = thrown.problems[0] ?? thrown;
    // The nodes have no cycle, so this one runs through a forEach.
    if (reason.startsWith('There is a cycle')) {
      const cause = 'A node that runs on shards needs a result that is gathered from those same shards.';
      throw context.fault(at, cause, 'Split again after the gather, with another "demultiply_count".');
    }
    throw context.fault(at, `In its native form, at ${where?.key}: ${reason}`, remedy);
  }
}
