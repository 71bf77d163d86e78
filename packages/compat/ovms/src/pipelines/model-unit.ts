import { type KeyPath, locate, type NodeConfig, namer, suggest } from '@inferloom/core';
import type { Context } from '../context';
import type { VersionFolder } from '../models/folders';
import type { Repository } from '../models/repository';
import type { ModelTensor, ModelVersion } from '../models/version';
import type { NodeEntry } from '../schema';
import type { ConfigBuilder } from './builder';
import type { Unit, Usage } from './unit';

/** The version of its model that a node names, or else the highest. */
export async function findModel(
  node: NodeEntry,
  at: KeyPath,
  pipeline: string,
  repository: Repository,
  context: Context,
): Promise<ModelVersion> {
  const { model_name: name, version } = node;
  if (name === undefined) throw context.fault(at, `The node "${node.name}" names no model.`, 'Add "model_name".');
  if (!repository.names.includes(name)) {
    const reason = `The node "${node.name}" needs the model "${name}", which the config does not have.`;
    throw context.fault([...at, 'model_name'], reason, suggest(name, repository.names, 'models'));
  }
  const rethrowAtNode = (thrown: unknown): never => {
    const { code, message } = locate(thrown, {}, 'invalid-model', 'Check its files.');
    const reason = `The node "${node.name}" needs the model "${name}", which is not available.`;
    throw context.fault([...at, 'model_name'], reason, message, code);
  };
  const folders = await repository.foldersOf(name).catch(rethrowAtNode);
  const highest = folders.at(-1) as VersionFolder;
  const isUnlisted = highest.state !== 'present';
  const folder = version === undefined || isUnlisted ? highest : folders.find((each) => each.version === version);
  if (folder) return repository.read(name, folder, pipeline).catch(rethrowAtNode);
  const reason = `The node "${node.name}" needs version ${version} of the model "${name}", which is not served.`;
  const served = folders.map((each) => each.version).join(', ');
  throw context.fault([...at, 'version'], reason, `The versions are ${served}; "model_version_policy" picks them.`);
}

/** `model.run`, between the transpositions that the model's `layout` asks for. */
export function modelUnit(
  name: string,
  model: ModelVersion,
  usage: Usage,
  builder: ConfigBuilder,
): Unit<ModelTensor, ModelTensor> {
  const { inputs, outputs } = model.tensors ?? {
    inputs: usage.inputs.map((each) => model.assume('inputs', each)),
    outputs: usage.outputs.map((each) => model.assume('outputs', each)),
  };
  return {
    title: `the model "${name}"`,
    inputs,
    outputs,
    write(level, wanted, feeds) {
      const arrange = ({ names, order }: ModelTensor, tensor: string): string => {
        if (!order) return tensor;
        const node = { use: 'tensor.transpose', with: { order }, in: { tensor } };
        return `${builder.add(level, `${wanted}_${names[0]}`, node)}.tensor`;
      };
      const wires = Object.fromEntries([...feeds].map(([tensor, from]) => [tensor.port, arrange(tensor, from)]));
      const node: NodeConfig = { use: 'model.run', with: { model: model.key }, in: wires };
      builder.config.models[model.key] = model.config;
      const step = builder.add(level, wanted, node);

      const aliasFor = namer();
      const aliases = new Map(outputs.map(({ port }) => [port, aliasFor(port)]));
      const renamed = [...aliases].filter(([port, alias]) => port !== alias).map(([port, alias]) => [alias, port]);
      if (renamed.length > 0) node.with = { ...node.with, outputs: Object.fromEntries(renamed) };
      return (output) => arrange(output, `${step}.${aliases.get(output.port)}`);
    },
  };
}
