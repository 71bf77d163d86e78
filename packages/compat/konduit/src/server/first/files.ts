import { describeTensor, failure, isTensor, joinTensors, quoted } from '@inferloom/core';
import { badRequest, truncated } from '@inferloom/serving/status';
import type { FirstGeneration } from '../../types';
import type { Cell, Records } from '../../values';
import { forInput, type InputReader } from '../input-reader';
import { MULTIPART } from '../media';
import { readArrowRows } from './arrow';
import { readRows } from './rows';

export const INPUT_FORMATS = ['JSON', 'NUMPY', 'IMAGE', 'ND4J', 'ARROW'] as const;
type FileFormat = Exclude<(typeof INPUT_FORMATS)[number], 'JSON'>;

interface Upload {
  name: string;
  /** The `k` of `name[k]`. */
  item?: number;
  bytes: Uint8Array;
}

const READERS: Record<Exclude<FileFormat, 'ARROW'>, (bytes: Uint8Array, input: InputReader) => Cell> = {
  NUMPY: (bytes, input) => input.npy(bytes),
  IMAGE: (bytes, input) => input.image(bytes),
  ND4J: (bytes, input) => input.nd4j(bytes),
};

/** The records of a request's files. A body that is no form is one file. */
export async function readFiles(
  format: FileFormat,
  body: Uint8Array<ArrayBuffer>,
  contentType: string,
  config: FirstGeneration,
  input: InputReader,
): Promise<Records> {
  const { inputNames } = config;
  const columns = config.inputColumns.map(({ name }) => name);
  const parts = MULTIPART.test(contentType) ? await input.parts(body, contentType) : [{ name: '', content: body }];
  const uploads = parts.flatMap(({ name, content }) =>
    typeof content === 'string' ? [] : [{ ...splitName(name, [...inputNames, ...columns]), bytes: content }],
  );
  if (format === 'ARROW') {
    const { maxValues, maxTensorBytes } = input.limits;
    const shareOf = (limit: number): number => Math.ceil(limit / uploads.length);
    const limits = { ...input.limits, maxValues: shareOf(maxValues), maxTensorBytes: shareOf(maxTensorBytes) };
    const rows = sort(uploads, inputNames)
      .flat()
      .flatMap(({ name, bytes }) => forInput(name, () => readArrowRows(bytes, limits)));
    return readRows(rows, config, input);
  }
  // The variables of a Python step are the cells of one record.
  const areCells = inputNames.length === 1 && columns.length > 1 && uploads.some(({ name }) => columns.includes(name));
  const groups = sort(uploads, areCells ? columns : inputNames);
  const read = ({ name, bytes }: Upload): Cell => forInput(name, () => READERS[format](bytes, input));
  const records = groups.map((group) => joinBatch(group.map(read)));
  if (!areCells) return records;
  if (uploads.length === columns.length) return [records.flat()];
  throw badRequest('A column has several files.', `Send one for each of ${quoted(columns)}.`);
}

/** Items that have a batch axis of 1 are joined along it, and others along a new one. Pictures stay apart. */
function joinBatch(items: Cell[]): Cell[] {
  if (items.length === 1 || !items.every(isTensor)) return items;
  const kinds = [...new Set(items.map(describeTensor))];
  if (kinds.length > 1)
    throw failure('tensor-mismatch', `A batch has items of ${kinds[0]} and ${kinds[1]}.`, 'Send one type and shape.');
  const shape = items[0]?.shape ?? [];
  return [joinTensors(items, [items.length, ...(shape.length > 1 && shape[0] === 1 ? shape.slice(1) : shape)])];
}

/** Konduit's server could not read a colon in a part's name, so its clients send a space for one. */
function splitName(given: string, known: string[]): Omit<Upload, 'bytes'> {
  if (known.includes(given)) return { name: given };
  const [suffix = '', item] = /\[(\d{1,9})\]$/.exec(given) ?? [];
  const name = given.slice(0, given.length - suffix.length);
  return { name: known.includes(name) ? name : name.replaceAll(' ', ':'), item: item ? Number(item) : undefined };
}

/** For each name, its files in order. A lone input takes files of any one name. */
function sort(uploads: Upload[], names: string[]): Upload[][] {
  const remedy = `Send ${names.length > 1 ? 'file parts' : 'a file part'} named ${quoted(names)}.`;
  const isLone = names.length === 1 && uploads.every(({ name }) => name === uploads[0]?.name);
  const named = isLone ? uploads.map((upload) => ({ ...upload, name: names[0] as string })) : uploads;
  const unexpected = named.find(({ name }) => !names.includes(name));
  if (unexpected) {
    const reason = unexpected.name
      ? `There is no input "${truncated(unexpected.name)}".`
      : 'The body is one file with no name.';
    throw badRequest(reason, remedy);
  }
  return names.map((name) => {
    const own = named.filter((upload) => upload.name === name).sort((a, b) => (a.item ?? 0) - (b.item ?? 0));
    if (own.length === 0) throw badRequest(`There is no file for "${name}".`, remedy);
    if (new Set(own.map(({ item }) => item ?? 0)).size === own.length) return own;
    throw badRequest(`"${name}" is there twice.`, `Name a batch's items "${name}[0]", "${name}[1]"…`);
  });
}
