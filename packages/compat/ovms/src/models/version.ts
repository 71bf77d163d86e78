import { describeTensor, locate, type ModelConfig, type Port, suggest } from '@inferloom/core';
import type { Context } from '../context';
import type { Mapping } from '../schema';
import type { Dimension, Spec } from '../spec';
import { readFolder, type VersionFolder } from './folders';
import { axesOf, orderBetween, rearranged } from './layout';
import type { Settings } from './settings';
import { checkTargets, layoutsFor, namesOf, needsDeclaredInputs, type Side, settingFor, shapesFor } from './shapes';

/** An input or an output of a model, as clients see it. */
export interface ModelTensor {
  /** Clients use the first. */
  names: string[];
  /** Its name in the model. */
  port: string;
  spec: Spec;
  /** The transposition between the client's layout and the model's. */
  order?: number[];
}

export interface ModelVersion {
  /** Its name in a native config. */
  key: string;
  config: ModelConfig;
  /** Absent in a draft, when the file is. */
  tensors?: Record<Side, ModelTensor[]>;
  /** For a draft: the tensor of this name, from the settings alone. */
  assume(side: Side, name: string): ModelTensor;
}

export async function readVersion(
  folder: VersionFolder,
  settings: Settings,
  named: { model: string; pipeline: string },
  context: Context,
): Promise<ModelVersion> {
  const { source, mapping } = await readFolder(folder, settings, context);
  const bare: ModelConfig = { source: context.spell(source), ...(settings.prefersGpu && { prefer: 'gpu' }) };
  const portsOf = async (model: ModelConfig) => {
    if (folder.state === 'absent') return undefined;
    try {
      return await context.host.ports(model, named);
    } catch (thrown) {
      throw locate(thrown, context.placeOf(settings.at), 'invalid-model', 'Check that the file is a model.');
    }
  };
  const declared = needsDeclaredInputs(settings) ? await portsOf(bare) : undefined;
  const shapes = shapesFor(settings, mapping, declared?.inputs);
  const config = Object.keys(shapes).length > 0 ? { ...bare, shapes } : bare;
  const ports = await portsOf(config);

  const describe = (side: Side, port: Partial<Port> & { name: string }): ModelTensor =>
    describePort(side, port, settings, mapping, context);
  const assume = (side: Side, name: string): ModelTensor => describe(side, { name });
  if (!ports) return { key: named.model, config, assume };
  const names = (side: Side): string[][] => ports[side].map((port) => namesOf(port, mapping[side]));
  checkTargets(settings, { inputs: names('inputs'), outputs: names('outputs') }, context);
  for (const side of ['inputs', 'outputs'] as const) {
    const own = ports[side].flatMap((port) => namesOf(port));
    for (const unknownName of Object.keys(mapping[side] ?? {}).filter((name) => !own.includes(name))) {
      const reason = `${folder.path}/mapping_config.json renames "${unknownName}", which is not among the model's ${side}.`;
      context.notice(settings.at, reason, suggest(unknownName, own, side));
    }
  }
  const tensors = (side: Side): ModelTensor[] => ports[side].map((port) => describe(side, port));
  return { key: named.model, config, assume, tensors: { inputs: tensors('inputs'), outputs: tensors('outputs') } };
}

function describePort(
  side: Side,
  port: Partial<Port> & { name: string },
  settings: Settings,
  mapping: Mapping,
  context: Context,
): ModelTensor {
  const names = namesOf(port, mapping[side]);
  const { client, model } = layoutsFor(settings, names, side, port.layout);
  const set = side === 'inputs' ? settingFor(settings.shapes, names, side) : undefined;
  // A native `shapes` may stop after the leading dimensions, but then no request would fit both it and the model.
  if (Array.isArray(set) && port.shape && set.length !== port.shape.length) {
    const reason = `The input "${names[0]}" has ${port.shape.length} dimensions, and this gives ${set.length}.`;
    throw context.fault([...settings.at, 'shape'], reason, 'Give a length for each of them.');
  }
  const shape: Dimension[] | undefined = Array.isArray(set) ? set : port.shape && rearranged(port.shape, model, client);
  const axes = axesOf(client, shape?.length);
  if (!axes && settingFor(settings.layouts, names, side)) {
    const reason = `"${names[0]}" is ${describeTensor({ type: 'float32', ...port })}, which ${model} does not describe.`;
    throw context.fault(
      [...settings.at, 'layout'],
      reason,
      `Give a letter for each of its ${shape?.length} dimensions.`,
    );
  }
  // The model is told only of fixed and free lengths, so a range is kept here.
  const batch = side === 'inputs' ? settings.batch : undefined;
  const ranged = shape?.map((length, axis) => (batch !== undefined && axes?.[axis] === 'N' ? batch : length));
  return {
    names,
    port: port.name,
    spec: { type: port.type, shape: ranged, layout: client },
    order: side === 'inputs' ? orderBetween(client, model, shape?.length) : orderBetween(model, client, shape?.length),
  };
}
