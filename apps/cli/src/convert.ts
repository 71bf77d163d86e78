import { existsSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { fileSize, print } from '@inferloom/command/terminal';
import { failure } from '@inferloom/core';
import { withNotes } from '@inferloom/formats/metadata/notes';
import { writeOnnx } from '@inferloom/formats/onnx/write';
import type { FetchedModel } from '@inferloom/runtime/service/fetch-model';
import { writeUserFile } from '@inferloom/store/node/file-error';
import type { StoredFiles } from '@inferloom/store/store';
import { convertConfig } from './convert-config';
import { openModel, type SourceFlags } from './open-model';

/** A model becomes ONNX, and another server's config a native one. */
export async function convert(source: string, flags: SourceFlags & { output?: string }): Promise<void> {
  const { output } = flags;
  if (output !== undefined && resolve(output) === resolve(source))
    throw failure('invalid-options', 'The output would replace the original.', 'Give -o another name.');
  let opened: StoredFiles | undefined;
  const model = await openModel(source, flags, { onOpen: (files) => (opened ??= files) }).catch((thrown) => {
    if (!(opened ? isConfig(opened.bytes) : /\.(json|ya?ml)$/i.test(source))) throw thrown;
  });
  if (model) return convertModel(source, model, output);
  const yaml = await convertConfig(source, flags);
  if (output === undefined) process.stdout.write(yaml);
  else await writeUserFile(output, yaml);
}

/** Whether the bytes are text, other than a model's XML or the JSON of TensorFlow.js or face-api.js. */
function isConfig(bytes: Uint8Array): boolean {
  const text = new TextDecoder().decode(bytes.subarray(0, 2 ** 16));
  return !/[^\P{Cc}\t\r\n]|^\s*[<[]|"(modelTopology|weightsManifest)"/u.test(text);
}

async function convertModel(source: string, model: FetchedModel, asked: string | undefined): Promise<void> {
  const { runnable, format, sets } = model;
  if (format === 'ONNX') throw failure('invalid-options', `${source} is ONNX already.`, 'Use it as it is.');
  if (runnable.format !== 'onnx') {
    const reason = `${source} is a TensorFlow.js model, which runs on an engine of its own and is not translated.`;
    throw failure('unsupported-model', reason, 'Convert the Keras model or SavedModel that it was made from.');
  }
  const output = asked ?? `${parse(sets[0]?.files.name ?? 'model').name}.onnx`;
  if (asked === undefined && existsSync(output))
    throw failure('invalid-options', `${output} is there already.`, 'Name the file to write, or to replace, with -o.');
  const bytes = writeOnnx(withNotes(runnable.graph, model));
  await writeUserFile(output, bytes);
  print(`${output}: ${fileSize(bytes.length)}, from ${format}.`);
}
