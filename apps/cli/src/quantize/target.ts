import { type ModelFlags, optionsOf, type SamplePipeline } from '@inferloom/command';
import { type Config, failure, quoted, suggest } from '@inferloom/core';
import { type Prepared, prepareOpened } from '@inferloom/runtime/service/prepare';
import { openModel } from '../open-model';
import { PACKS } from '../packs';
import { shell } from '../shell';

export interface TargetFlags extends ModelFlags {
  pipeline?: string;
  as?: string;
}

/** The pipeline that prepares the model's samples, with the model swapped into it under `name`. */
export async function findTarget(source: string, flags: TargetFlags): Promise<{ prepared: Prepared; name: string }> {
  const prepareWith = async (config: Config | string, model = flags.model): Promise<Prepared> =>
    prepareOpened(await shell.openConfig(config, optionsOf({ ...flags, model })));
  const named = flags.pipeline ? await shell.configOf(flags.pipeline, { option: flags.option }) : undefined;
  const { config, model: name } = named
    ? { config: named, model: modelToReplace(await prepareWith(named), flags) }
    : await guessPipeline(source, flags);
  return { prepared: await prepareWith(config, { ...flags.model, [name]: source }), name };
}

function modelToReplace({ plan }: Prepared, { as, model = {} }: TargetFlags): string {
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

/** Asks each pack whether it recognises the model. */
async function guessPipeline(source: string, flags: ModelFlags): Promise<SamplePipeline> {
  const { runnable, preprocessing, postprocessing } = await openModel(source, flags, {
    needs: { preprocessing: true },
  });
  const { inputs = [], outputs = [] } = runnable.format === 'onnx' ? runnable : {};
  for (const pack of PACKS) {
    const found = await pack.samplePipeline?.({ name: source, inputs, outputs, preprocessing, postprocessing });
    if (found) return found;
  }
  const reason = `${source} does not say how its inputs are prepared.`;
  throw failure('invalid-options', reason, 'Name the config that runs it, with --pipeline CONFIG.');
}
