import { basename, resolve } from 'node:path';
import { eachFile, type Failed, printFailures, printJsonLine } from '@inferloom/command/batch';
import { bindInputs, type InputBinding } from '@inferloom/command/bind-inputs';
import { type InputFile, listInputs } from '@inferloom/command/list-inputs';
import { fileSize, plural, print } from '@inferloom/command/terminal';
import { failure, type Tensors } from '@inferloom/core';
import { withNotes } from '@inferloom/formats/metadata/notes';
import { writeOnnx } from '@inferloom/formats/onnx/write';
import type { Agreement } from '@inferloom/graph/quantise/agreement';
import { quantise, type Samples } from '@inferloom/graph/quantise/quantise';
import type { Layout } from '@inferloom/graph/quantise/rewrite';
import { sha256 } from '@inferloom/store/hash';
import { writeUserFile } from '@inferloom/store/node/file-error';
import { openRecorder, type Recorder } from './recorder';
import { findTarget, type TargetFlags } from './target';

interface QuantizeFlags extends TargetFlags {
  output: string;
  samples: number;
  for: Layout;
  input?: Record<string, string>;
  json?: boolean;
}

/** Counts of files by outcome. The model never ran for an `empty` one, such as a photo with no face. */
type FileCounts = Record<'used' | 'empty' | 'failed' | 'unneeded', number>;

const HELD_OUT_SHARE = 0.25;
/** So that one photo of a crowd does not dominate the samples. */
const MAX_SAMPLES_PER_FILE = 4;
/** Samples stay in memory, so no more are taken once they fill this much. */
const MAX_SAMPLE_BYTES = 1e9;
/** Under this mean cosine, the report warns. */
const WARNING_COSINE = 0.98;

export async function quantize(source: string, folder: string, flags: QuantizeFlags): Promise<void> {
  const { output } = flags;
  if (resolve(output) === resolve(source))
    throw failure('invalid-options', 'The output would replace the float model.', 'Give -o another name.');
  const { prepared, name } = await findTarget(source, flags);
  const binding = bindInputs(prepared.plan.inputs, flags.input);
  const files = await listInputs([folder], binding.takesImage);
  const recorder = await openRecorder(prepared, name);
  const { samples, fileCounts } = await collectSamples(files, binding, recorder, flags).finally(recorder.dispose);
  const { graph, layers, agreement } = await quantise(recorder.model.runnable, samples, recorder.engine, flags.for);
  const bytes = writeOnnx(withNotes(graph, recorder.model));
  await writeUserFile(output, bytes);

  const counts = { calibration: samples.calibration.length, heldOut: samples.heldOut.length };
  const entry = { sha256: await sha256(bytes), quantisedFrom: recorder.identity };
  const report = { output, bytes: bytes.length, layers, ...counts, files: fileCounts, agreement, ...entry };
  if (flags.json) return printJsonLine(report);
  print(
    `${output}: ${fileSize(bytes.length)}, with ${plural(layers, 'layer')} in int8, set by ${plural(counts.calibration, 'sample')}.`,
    `Of ${plural(files.length, 'file')}, ${fileCounts.used} gave samples, ${fileCounts.empty} gave none, ${fileCounts.failed} failed, and ${fileCounts.unneeded} went unneeded.`,
    `Against the float model, on ${plural(counts.heldOut, 'other sample')}:`,
    ...agreement.map(describe),
    ...(agreement.some(({ meanCosine }) => !(meanCosine >= WARNING_COSINE))
      ? ['That is a large loss: test it on labelled data before you use it.']
      : []),
    'In a config, under "models":',
    `  ${name}:`,
    `    source: ${JSON.stringify(basename(output))}`,
    ...Object.entries(entry).flatMap(([key, value]) => (value ? `    ${key}: "${value}"` : [])),
  );
}

function describe({ output, meanCosine, leastCosine, top1 }: Agreement): string {
  return `  ${output}: cosine ${meanCosine.toFixed(4)} on average and ${leastCosine.toFixed(4)} at worst; the same top 1 in ${(100 * top1).toFixed(1)}%`;
}

/** Whole files are held out, since two samples from one photo are not independent. */
async function collectSamples(
  files: InputFile[],
  binding: InputBinding,
  recorder: Recorder,
  flags: QuantizeFlags,
): Promise<{ samples: Samples; fileCounts: FileCounts }> {
  const samples: Samples = { calibration: [], heldOut: [] };
  const failures: Failed[] = [];
  let [used, empty, bytes] = [0, 0, 0];
  // Files known to be unreadable come first, so that they are all reported even if the loop stops early.
  const queue = [...files.filter(({ error }) => error), ...spread(files.filter(({ error }) => !error))];
  const record = async ({ input }: InputFile) => ({ calls: await recorder.record(await binding.read(input)) });
  for await (const result of eachFile(queue, { ...flags, jobs: 1 }, record)) {
    if ('error' in result) failures.push(result);
    else if (result.calls.length === 0) empty++;
    else {
      const { calibration, heldOut } = samples;
      const taken = result.calls.slice(0, MAX_SAMPLES_PER_FILE);
      (heldOut.length < HELD_OUT_SHARE * (calibration.length + heldOut.length) ? heldOut : calibration).push(...taken);
      bytes += taken.reduce((sum, call) => sum + bytesOf(call), 0);
      if (++used > 1 && (calibration.length + heldOut.length >= flags.samples || bytes > MAX_SAMPLE_BYTES)) break;
    }
  }
  printFailures(failures);
  const fileCounts = { used, empty, failed: failures.length, unneeded: files.length - used - empty - failures.length };
  if (samples.heldOut.length > 0) return { samples, fileCounts };
  const reason = `The model ran for ${used} of the ${plural(files.length, 'file')}, and it takes two: one to set the ranges, and one to test them.`;
  throw failure('invalid-input', reason, 'Name a folder of a hundred or more that are like those it will meet.');
}

const bytesOf = (call: Tensors): number => Object.values(call).reduce((sum, { data }) => sum + data.length * 4, 0);

/** A low-discrepancy order: every prefix covers the whole list evenly, so stopping early favours no subfolder. */
function spread<T>(items: T[]): T[] {
  const goldenRatio = (Math.sqrt(5) - 1) / 2;
  const keyed = items.map((item, index) => ({ item, key: (index * goldenRatio) % 1 }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}
