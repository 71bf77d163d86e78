import { statSync } from 'node:fs';
import { type Config, failure } from '@inferloom/core';
import { readNotes } from '@inferloom/formats/metadata/notes';
import { fetchModel } from '@inferloom/runtime/service/fetch-model';
import { nodeStore } from '@inferloom/store/node/files';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { ModelStore } from '@inferloom/store/store';
import { LABEL_KEY, MISSING_KEY } from '@inferloom/train/metadata';

export interface BareModel {
  config: Config;
  /** The model's own name for each input and output, which a config's names cannot always be. */
  titles: Record<string, string>;
  /** It takes NaN for a missing number, as PMML does. */
  takesMissing: boolean;
  /** Set for a model that inferloom trained, whose inputs are named after columns. A classifier has `labels`. */
  trained?: { labels?: string[] };
}

export function isModel(target: string, presets: string[]): boolean {
  if (/^hf:|\.(onnx|h5|hdf5|keras|pb|zip|pmml|xml|fb|sdz|tflite|task)$/i.test(target)) return true;
  return !presets.includes(target.toLowerCase()) && statSync(target, { throwIfNoEntry: false })?.isDirectory() === true;
}

/** A config that runs one model on tensors. */
export async function configFor(source: string, cache: boolean): Promise<BareModel> {
  const request = { model: 'model', base: workingFolder() };
  const { runnable, sets } = await fetchModel(new ModelStore(nodeStore, { cache }), { source, needs: {} }, request);
  if (runnable.format !== 'onnx')
    throw failure('invalid-options', `${source} needs a config.`, 'See docs/guides/config.md.');
  await Promise.all(sets.map(({ files }) => files.keep()));
  const inputs = runnable.inputs.map(({ name }, index) => [`in${index}`, name] as const);
  const outputs = runnable.outputs.map(({ name }, index) => [`out${index}`, name] as const);
  const run = {
    use: 'model.run',
    with: { model: 'model', outputs: Object.fromEntries(outputs) },
    in: Object.fromEntries(inputs.map(([input, port]) => [port, input])),
  };
  const { graph } = runnable;
  const isPmml = /\.(pmml|xml)$/i.test(source) && runnable.inputs.every(({ shape }) => shape?.length === 1);
  return {
    config: {
      inputs: Object.fromEntries(inputs.map(([input]) => [input, 'tensor'])),
      models: { model: source },
      steps: { run },
      outputs: Object.fromEntries(outputs.map(([output]) => [output, `run.${output}`])),
    },
    titles: Object.fromEntries([...inputs, ...outputs]),
    takesMissing: isPmml || MISSING_KEY in graph.metadata,
    trained: LABEL_KEY in graph.metadata ? { labels: readNotes(graph, source).labels } : undefined,
  };
}
