import { type ConfigDocument, failure, InferloomError, quoted, Report, suggest, validate } from '@inferloom/core';
import { Context } from './context';
import { Repository } from './models/repository';
import { findModel } from './pipelines/model-unit';
import { type FindModel, pipelineForModel, translatePipeline } from './pipelines/pipeline';
import { type OvmsConfig, ovmsSchema } from './schema';
import type { OvmsHost, TranslateOptions, Translation, Unavailable } from './types';

/** Checks a config's keys and types, and throws every fault. As in OVMS, one such fault rejects the whole file. */
export function readOvmsConfig(document: ConfigDocument): OvmsConfig {
  const { value, faults } = validate(ovmsSchema, document.value);
  const report = new Report(document);
  report.addFaults([], faults);
  report.throwIfAny();
  return value as OvmsConfig;
}

/** The one model or pipeline to run: the one that is named, or else the only pipeline, or else the only model. */
export function chooseServable(document: ConfigDocument, wanted: string | undefined): string {
  const config = readOvmsConfig(document);
  const pipelines = (config.pipeline_config_list ?? []).map(({ name }) => name);
  const others = [...config.model_config_list.map((model) => model.config), ...(config.mediapipe_config_list ?? [])];
  const names = [...new Set([...pipelines, ...others.map(({ name }) => name)])];
  if (wanted !== undefined) {
    if (names.includes(wanted)) return wanted;
    throw failure('invalid-options', `The config has no pipeline or model "${wanted}".`, suggest(wanted, names));
  }
  if (pipelines.length === 1 || names.length === 1) return names[0] as string;
  if (names.length === 0) throw failure('invalid-config', 'The config has no model or pipeline.', 'Add one.');
  const remedy = 'Name one with --pipeline NAME (in code, the "pipeline" option).';
  throw failure('invalid-options', `The config has ${quoted(names)}.`, remedy);
}

/** A native config for each model version and each pipeline. One that fails does not stop the others. */
export async function translateOvms(
  document: ConfigDocument,
  host: OvmsHost,
  options: TranslateOptions = {},
): Promise<Translation> {
  const config = readOvmsConfig(document);
  const context = new Context(document, config, host, options);
  const repository = new Repository(context);
  const { servables, unavailable }: Omit<Translation, 'notices'> = { servables: [], unavailable: [] };
  const attempt = async (identity: Omit<Unavailable, 'error'>, work: () => Promise<unknown>): Promise<void> => {
    if ((options.only ?? identity.name) !== identity.name) return;
    try {
      await work();
    } catch (error) {
      if (!(error instanceof InferloomError)) throw error;
      unavailable.push({ ...identity, error });
    }
  };

  // One after another, so that only one model's file is in memory at a time.
  for (const name of repository.names) {
    await attempt({ name, kind: 'model' }, async () => {
      for (const folder of await repository.foldersOf(name)) {
        const identity = { name, kind: 'model', version: folder.version } as const;
        await attempt(identity, async () => {
          const model = await repository.read(name, folder, name);
          const [pipeline, at] = [pipelineForModel(name, model), repository.pathOf(name)];
          servables.push({ ...identity, ...(await translatePipeline(pipeline, at, async () => model, context)) });
        });
      }
    });
  }

  const taken = new Set(repository.names);
  for (const [index, pipeline] of (config.pipeline_config_list ?? []).entries()) {
    const { name } = pipeline;
    const [identity, at] = [{ name, kind: 'pipeline', version: 1 } as const, ['pipeline_config_list', index]];
    await attempt(identity, async () => {
      if (taken.has(name)) throw context.fault([...at, 'name'], `The name "${name}" is taken.`, 'Rename the pipeline.');
      const modelOf: FindModel = (node, path) => findModel(node, path, name, repository, context);
      servables.push({ ...identity, ...(await translatePipeline(pipeline, at, modelOf, context)) });
    });
    taken.add(name);
  }

  for (const [index, { name }] of (config.mediapipe_config_list ?? []).entries()) {
    await attempt({ name, kind: 'graph', version: 1 }, () => {
      const reason = `"${name}" is a MediaPipe graph, and those are not run.`;
      throw context.fault(['mediapipe_config_list', index], reason, 'Write it as a pipeline, or as a native config.');
    });
  }
  if (config.custom_loader_config_list?.length) {
    context.notice(
      ['custom_loader_config_list'],
      'This has no effect.',
      'Models are read from "base_path" as they are.',
    );
  }
  return { servables, unavailable, notices: context.notices, metrics: config.monitoring?.metrics };
}
