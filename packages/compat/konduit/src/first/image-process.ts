import { isRecord, type KeyPath, reasonOf, suggest, validate } from '@inferloom/core';
import * as z from 'zod/mini';
import type { Diagnostics } from '../diagnostics';
import { TRANSFORMS } from '../pixels/transforms';
import { Section } from '../section';

type Settings = Record<string, unknown>;

const LIST_THEM = 'Put its transforms in "transformList" itself.';
const IN_PYTHON = 'Do it in a PYTHON step.';

/** DataVec's other transforms: why each is refused, and what to do. */
const REFUSED = new Map([
  ['RandomCropTransform', ['crops at random, for training', 'Crop the centre with a BoxImageTransform.']],
  ['PipelineImageTransform', ['picks and shuffles transforms at random, for training', LIST_THEM]],
  ['MultiImageTransform', ['has no form in JSON that DataVec reads', LIST_THEM]],
  ['ShowImageTransform', ["opens a window on the server's screen", 'Remove it.']],
  ['FilterImageTransform', ["runs FFmpeg's filters, which can open any file", IN_PYTHON]],
  ['LargestBlobCropTransform', ['needs bytes, and fails in Konduit too, which passes floats', IN_PYTHON]],
]);

/** Reads a DataVec ImageTransformProcess, as a map or as JSON text. `undefined` when there is nothing to do. */
export function readProcess(
  given: unknown,
  path: KeyPath,
  diagnostics: Diagnostics,
): { seed?: number; transforms: Settings[] } | undefined {
  let parsed = given;
  try {
    if (typeof given === 'string') parsed = JSON.parse(given);
  } catch (thrown) {
    return diagnostics.add(path, `This text is not JSON: ${reasonOf(thrown)}`, 'Write the process as a map.');
  }
  const process = new Section(parsed, { transformList: z.array(z.unknown()), seed: z.int() }, path, diagnostics);
  const { transformList = [], seed } = process.value;
  const transforms = transformList.flatMap<Settings>(
    (entry, index) => readTransform(entry, process.at('transformList', index), diagnostics) ?? [],
  );
  return transforms.length > 0 ? { seed: seed || undefined, transforms } : undefined;
}

/** Older DataVec wraps a transform in a map of one key, and newer tags it with its class. */
function readTransform(entry: unknown, path: KeyPath, diagnostics: Diagnostics): Settings | undefined {
  const { '@class': tag, ...rest } = isRecord(entry) ? entry : {};
  const [written = '', settings] = tag ? [String(tag), rest] : (Object.entries(rest)[0] ?? []);
  const name = written.split('.').at(-1) as string;
  if (!Object.hasOwn(TRANSFORMS, name)) {
    const [why, remedy = suggest(name, Object.keys(TRANSFORMS), 'supported ones')] = REFUSED.get(name) ?? [];
    return diagnostics.add(path, `The image transform "${name}" is not supported${why ? `: it ${why}` : ''}.`, remedy);
  }
  // Java also writes its state from the last image, so other keys are ignored.
  const { value, faults } = validate<unknown>(TRANSFORMS[name as keyof typeof TRANSFORMS].settings, settings ?? {});
  diagnostics.addFaults(tag ? path : [...path, written], faults);
  return { transform: name, ...(value as Settings) };
}
