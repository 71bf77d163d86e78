import { basename, resolve } from 'node:path';
import { failure, type Tensors } from '@inferloom/core';
import { withNotes } from '@inferloom/formats/metadata/notes';
import { writeOnnx } from '@inferloom/formats/onnx/write';
import type { Agreement } from '@inferloom/graph/quantise/agreement';
import { quantise, type Samples } from '@inferloom/graph/quantise/quantise';
import type { Layout } from '@inferloom/graph/quantise/rewrite';
import { sha256 } from '@inferloom/store/hash';
import { fileError } from '@inferloom/store/node/files';
import { writeWhole } from '@inferloom/store/node/write-whole';
import { eachFile, type Failed, printFailures, printLine } from '../batch';
import { type Binding, bindInputs, type InputFile, listInputs } from '../inputs';
import { fileSize, plural, printable } from '../terminal';
import { openRecorder, type Recorder } from './recorder';
import { findTarget, type TargetFlags } from './target';

export interface QuantizeFlags extends TargetFlags {
  output: string;
  samples: number;
  for: Layout;
  input?: Record<string, string>;
  json?: boolean;
}

/** What became of the files. The model never ran for an empty one, such as a photo with no face. */
type Tally = Record<'used' | 'empty' | 'failed' | 'unneeded', number>;

const HELD_OUT_SHARE = 0.25;
/** So that one crowd does not stand for all faces. */
const MOST_FROM_A_FILE = 4;
/** Samples stay in memory, so no more are taken once they fill this much. */
const MOST_SAMPLE_BYTES = 1e9;
/** Under this mean cosine, the report warns. */
const SOUND_COSINE = 0.98;

export async function quantize(source: string, folder: string, flags: QuantizeFlags): Promise<void> {
  const { output } = flags;
  if (resolve(output) === resolve(source))
    throw failure('invalid-options', 'The output would replace the float model.', 'Give -o another name.');
  const { prepared, name } = await findTarget(source, flags);
  const binding = bindInputs(prepared.plan.inputs, flags.input);
  const files = await listInputs([folder], binding.takesPictures);
  const recorder = await openRecorder(prepared, name);
  const { samples, tally } = await gather(files, binding, recorder, flags).finally(recorder.dispose);
  const { graph, layers, agreement } = await quantise(recorder.model.runnable, samples, recorder.engine, flags.for);
  const bytes = writeOnnx(withNotes(graph, recorder.model));
  await writeWhole(output, bytes).catch((thrown) => Promise.reject(fileError(output, thrown)));

  const counts = { calibration: samples.calibration.length, heldOut: samples.heldOut.length };
  const entry = { sha256: await sha256(bytes), quantisedFrom: recorder.identity };
  if (flags.json)
    return printLine({ output, bytes: bytes.length, layers, ...counts, files: tally, agreement, ...entry });
  const lines = [
    `${output}: ${fileSize(bytes.length)}, with ${plural(layers, 'layer')} in int8, set by ${plural(counts.calibration, 'sample')}.`,
    `Of ${plural(files.length, 'file')}, ${tally.used} gave samples, ${tally.empty} gave none, ${tally.failed} failed, and ${tally.unneeded} went unneeded.`,
    `Against the float model, on ${plural(counts.heldOut, 'other sample')}:`,
    ...agreement.map(describe),
    ...(agreement.some(({ meanCosine }) => !(meanCosine >= SOUND_COSINE))
      ? ['That is a large loss: test it on labelled data before you use it.']
      : []),
    'In a config, under "models":',
    `  ${name}:`,
    `    source: ${JSON.stringify(basename(output))}`,
    ...Object.entries(entry).flatMap(([key, value]) => (value ? `    ${key}: "${value}"` : [])),
  ];
  console.log(printable(lines.join('\n')));
}

function describe({ output, meanCosine, leastCosine, top1 }: Agreement): string {
  return `  ${output}: cosine ${meanCosine.toFixed(4)} on average and ${leastCosine.toFixed(4)} at worst; the same top 1 in ${(100 * top1).toFixed(1)}%`;
}

/** Whole files are held out, since two faces from one photo are too alike to test each other. */
async function gather(
  files: InputFile[],
  binding: Binding,
  recorder: Recorder,
  flags: QuantizeFlags,
): Promise<{ samples: Samples; tally: Tally }> {
  const samples: Samples = { calibration: [], heldOut: [] };
  const failures: Failed[] = [];
  let [used, empty, bytes] = [0, 0, 0];
  // What is known to be unreadable comes first, so that stopping early hides none of it.
  const queue = [...files.filter(({ error }) => error), ...spread(files.filter(({ error }) => !error))];
  const record = async ({ input }: InputFile) => ({ calls: await recorder.record(await binding.read(input)) });
  for await (const result of eachFile(queue, { ...flags, jobs: 1 }, record)) {
    if ('error' in result) failures.push(result);
    else if (result.calls.length === 0) empty++;
    else {
      const { calibration, heldOut } = samples;
      const taken = result.calls.slice(0, MOST_FROM_A_FILE);
      (heldOut.length < HELD_OUT_SHARE * (calibration.length + heldOut.length) ? heldOut : calibration).push(...taken);
      bytes += taken.reduce((sum, call) => sum + bytesOf(call), 0);
      if (++used > 1 && (calibration.length + heldOut.length >= flags.samples || bytes > MOST_SAMPLE_BYTES)) break;
    }
  }
  printFailures(failures);
  const tally = { used, empty, failed: failures.length, unneeded: files.length - used - empty - failures.length };
  if (samples.heldOut.length > 0) return { samples, tally };
  const reason = `The model ran for ${used} of the ${plural(files.length, 'file')}, and it takes two: one to set the ranges, and one to test them.`;
  throw failure('invalid-input', reason, 'Name a folder of a hundred or more that are like those it will meet.');
}

const bytesOf = (call: Tensors): number => Object.values(call).reduce((sum, { data }) => sum + data.length * 4, 0);

/** In an order whose every start is spread over the whole list, so that stopping early favours no subfolder. */
function spread<T>(items: T[]): T[] {
  const goldenRatio = (Math.sqrt(5) - 1) / 2;
  const turns = items.map((item, index) => ({ item, turn: (index * goldenRatio) % 1 }));
  return turns.sort((a, b) => a.turn - b.turn).map(({ item }) => item);
}
