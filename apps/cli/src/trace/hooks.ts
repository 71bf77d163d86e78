import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type InputFile, printNotices, type RunHooks } from '@inferloom/command';
import { failure } from '@inferloom/core';
import type { Trace } from '@inferloom/runtime/trace/types';
import { fileError } from '@inferloom/store/node/file-error';
import { PAGE_START, pageOf } from './page';

const MOST_INPUTS = 10;

/** `run --trace FOLDER`. */
export async function traceInto(folder: string, pipeline: string): Promise<RunHooks> {
  const path = join(folder, 'trace.html');
  const refuse = (thrown: unknown): Promise<never> => Promise.reject(fileError(path, thrown));
  await mkdir(folder, { recursive: true }).catch(refuse);
  const old = await readFile(path, 'utf8').catch((thrown) => (thrown.code === 'ENOENT' ? '' : refuse(thrown)));
  if (old && !old.startsWith(PAGE_START))
    throw failure('invalid-options', `--trace would write over ${path}, which is no trace.`, 'Name another folder.');

  /** In the inputs' order. One that could not be read has no trace. */
  const traces = new Map<InputFile, Trace | undefined>();
  let inputCount = 0;
  return {
    outputFolder: folder,
    start(files) {
      inputCount = files.length;
    },
    runOptions(file) {
      if (traces.size === MOST_INPUTS) return {};
      traces.set(file, undefined);
      return { onTrace: (trace) => traces.set(file, trace) };
    },
    async close() {
      const runs = [...traces].flatMap(([{ input }, trace]) => (trace ? { input, trace } : []));
      if (runs.length > 0) await writeFile(path, await pageOf(pipeline, runs, inputCount)).catch(refuse);
      const traced = runs.length > 0 ? `${path} shows ${runs.length} of ${inputCount} inputs.` : 'No input was traced.';
      if (runs.length < inputCount)
        printNotices([`${traced} --trace takes the first ${MOST_INPUTS} pictures or JSON files.`]);
    },
  };
}
