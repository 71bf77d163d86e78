import { type Config, failure, type ModelInfo, quoted, suggest } from '@inferloom/core';
import { asYuNet } from '@inferloom/faces/detectors/yunet';
import { describeEmbedder } from '@inferloom/faces/embedders';
import { faces } from '@inferloom/faces/preset';
import { configPlatform } from '@inferloom/node/config-platform';
import { fetchModel } from '@inferloom/runtime/service/fetch-model';
import { storeFor } from '@inferloom/runtime/service/models';
import { type Prepared, prepare } from '@inferloom/runtime/service/prepare';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { readImagePort } from '@inferloom/vision/pixels/to-tensor';
import { classify } from '@inferloom/vision/preset';
import { DownloadBar } from '../progress';
import { configOf, type ModelFlags, optionsOf } from '../target';

export interface TargetFlags extends ModelFlags {
  pipeline?: string;
  as?: string;
}

const DETECTOR_ALONE: Config = {
  inputs: { image: 'image' },
  models: { detector: 'given' },
  steps: { found: { use: 'faces.detect', with: { model: 'detector' }, in: { image: 'image' } } },
  outputs: { faces: 'found.faces' },
};

/** The pipeline that prepares the model's samples, with the model in its place there. */
export async function findTarget(source: string, flags: TargetFlags): Promise<{ prepared: Prepared; name: string }> {
  const prepareWith = (config: Config | string, model = flags.model): Promise<Prepared> =>
    prepare({ config, base: workingFolder(), modules: [], options: optionsOf({ ...flags, model }) }, configPlatform);
  const { config, name } = flags.pipeline
    ? { config: configOf(flags.pipeline), name: placeIn(await prepareWith(configOf(flags.pipeline)), flags) }
    : presetFor(await describe(source, await prepareWith(classify(), { classifier: source })));
  return { prepared: await prepareWith(config, { ...flags.model, [name]: source }), name };
}

function placeIn({ plan }: Prepared, { as, model = {} }: TargetFlags): string {
  const names = Object.keys(plan.models);
  if (as !== undefined && !names.includes(as))
    throw failure('invalid-options', `The pipeline has no model "${as}".`, suggest(as, names, 'models'));
  const [only, ...others] = as === undefined ? names.filter((name) => !Object.hasOwn(model, name)) : [as];
  if (only !== undefined && others.length === 0) return only;
  if (names.length === 0) throw failure('invalid-options', 'The pipeline runs no model.', 'Name one that does.');
  throw failure(
    'invalid-options',
    `The pipeline has the models ${quoted(names)}.`,
    'Say which this is, with --as NAME.',
  );
}

async function describe(source: string, prepared: Prepared): Promise<ModelInfo> {
  const bar = new DownloadBar();
  const store = storeFor(prepared, configPlatform, bar.update);
  const request = { model: 'classifier', base: workingFolder() };
  const fetched = await fetchModel(store, { source, needs: { preprocessing: true } }, request).finally(bar.stop);
  const { runnable, preprocessing, postprocessing, sets } = fetched;
  await Promise.all(sets.map(({ files }) => files.keep()));
  const { inputs = [], outputs = [] } = runnable.format === 'onnx' ? runnable : {};
  return { name: source, inputs, outputs, preprocessing, postprocessing };
}

function presetFor(model: ModelInfo): { config: Config; name: string } {
  if (asYuNet(model)) return { config: DETECTOR_ALONE, name: 'detector' };
  if (model.preprocessing && !model.postprocessing?.yolo) return { config: classify(), name: 'classifier' };
  const [input, ...others] = model.inputs;
  if (input && others.length === 0 && readImagePort(input) && describeEmbedder(model).template)
    return { config: faces(), name: 'embedder' };
  throw failure(
    'invalid-options',
    `${model.name} does not say how its inputs are prepared.`,
    'Name the config that runs it, with --pipeline CONFIG.',
  );
}
