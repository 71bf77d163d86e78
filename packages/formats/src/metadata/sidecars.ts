// The files that exporters leave beside a model. A model need have none, and a folder may hold others of the same names.

import { InferloomError, isRecord, type Preprocessing, type SidecarFiles } from '@inferloom/core';
import { conform, parseJson } from '../format';
import { labelsFromJson, readLabels } from '../labels';
import type { Runnable } from '../runnable';
import { problemActivation } from './activation';
import { ABSENT } from './config-files';
import { processorReader, processorSchema, timmPreprocessing, timmSchema } from './image-processor';
import { TEACHABLE_MACHINE } from './teachable-machine';

const [PROCESSOR, CONFIG, LABELS, METADATA] = [
  'preprocessor_config.json',
  'config.json',
  'labels.txt',
  'metadata.json',
];
/** The file may be there, and the model would be used wrongly without it. */
const FAILING = /answered (408|429|5\d\d)\b|was cut off/;

type Json = Record<string, unknown>;

export interface Sidecars {
  labels?: string[];
  preprocessing?: Preprocessing;
  activation?: 'none' | 'sigmoid';
  notices: string[];
}

/** Asks only for the files that may hold what is wanted. */
export async function readSidecars(
  files: SidecarFiles,
  runnable: Runnable,
  wanted: { labels?: boolean; preprocessing?: boolean; activation?: boolean },
): Promise<Sidecars> {
  const notices: string[] = [];
  const titleOf = (name: string): string => `${name} beside ${files.address}`;
  const found = new Map<string, Uint8Array | undefined>();
  /** Only a file that is used goes into a mirror, or to a server's clients. */
  const use = (name: string): void => {
    const bytes = found.get(name);
    if (bytes) files.addSidecar?.(name, bytes);
  };

  const fetchIf = async (isWanted: boolean | undefined, name: string): Promise<Uint8Array | undefined> => {
    try {
      if (isWanted) found.set(name, await (files.peek ?? files.beside)(name));
    } catch (thrown) {
      if (!(thrown instanceof InferloomError) || thrown.code === 'hash-mismatch' || FAILING.test(thrown.reason))
        throw thrown;
      // Offline, or without CORS on a 404, an absent file cannot be told from one that is out of reach.
      if (thrown.code !== 'invalid-model' && !ABSENT.test(thrown.reason))
        notices.push(`Any ${titleOf(name)} is left out: ${thrown.reason}`);
    }
    return found.get(name);
  };
  /** `mark` tells the exporter's file from another of that name, which need not even be JSON. */
  const fetchJson = async (isWanted: boolean | undefined, name: string, mark: RegExp): Promise<Json> => {
    const bytes = await fetchIf(isWanted, name);
    const json = bytes && mark.test(new TextDecoder().decode(bytes)) && parseJson(bytes, titleOf(name));
    return isRecord(json) ? json : {};
  };

  const wantsEither = wanted.labels || wanted.preprocessing;
  const [processor, config, metadata] = await Promise.all([
    fetchJson(wanted.preprocessing, PROCESSOR, /^/),
    fetchJson(wantsEither || wanted.activation, CONFIG, /"(id2label|problem_type|pretrained_cfg)"/),
    fetchJson(wantsEither && runnable.format === 'tfjs', METADATA, /"@teachablemachine\/image"/),
  ]);

  function preprocessing(): Preprocessing | undefined {
    if (metadata.packageName) {
      use(METADATA);
      return metadata.grayscale ? undefined : TEACHABLE_MACHINE;
    }
    const read = processorReader(String(processor.image_processor_type ?? processor.feature_extractor_type ?? ''));
    const told = config.pretrained_cfg
      ? timmPreprocessing(conform(timmSchema, config.pretrained_cfg, titleOf(CONFIG)))
      : read?.(conform(processorSchema, processor, titleOf(PROCESSOR)));
    if (told) use(config.pretrained_cfg ? CONFIG : PROCESSOR);
    return told;
  }

  async function labels(): Promise<string[] | undefined> {
    const listed = config.id2label ?? config.label_names ?? metadata.labels;
    const text = await fetchIf(!listed, LABELS);
    const file = text ? LABELS : listed === metadata.labels ? METADATA : CONFIG;
    const title = titleOf(file);
    const names = text ? readLabels(text, title) : listed ? labelsFromJson(listed, title) : undefined;
    if (!names) return undefined;
    if (hasScoresFor(runnable, names.length)) {
      use(file);
      return names;
    }
    notices.push(`${title} is left out: no output has a score for each of its ${names.length} labels.`);
    return undefined;
  }

  const activation = wanted.activation ? problemActivation(config) : undefined;
  if (activation) use(CONFIG);
  return {
    labels: wanted.labels ? await labels() : undefined,
    preprocessing: wanted.preprocessing ? preprocessing() : undefined,
    activation,
    notices,
  };
}

/** Where a length is unknown, the step that uses the labels counts them. */
function hasScoresFor(runnable: Runnable, classes: number): boolean {
  if (runnable.format !== 'onnx') return true;
  // DETR has one logit more, for "no object".
  const counts = runnable.outputs.some(({ name }) => name === 'pred_boxes') ? [classes, classes + 1] : [classes];
  return runnable.outputs.some(
    ({ shape }) => !shape || shape.slice(1).includes(null) || counts.some((count) => shape.includes(count)),
  );
}
