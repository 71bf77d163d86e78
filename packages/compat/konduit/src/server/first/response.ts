import { failure, type Tensor } from '@inferloom/core';
import { writeNpy } from '@inferloom/formats/arrays/npy';
import { writeBinarySerde } from '@inferloom/formats/dl4j/binary-serde';
import { joinBytes } from '@inferloom/serving/body-buffer';
import { checkFitsJson, type HttpResponse, json } from '@inferloom/serving/http/response';
import type { Limits } from '@inferloom/serving/limits';
import { zipSync } from 'fflate';
import type { FirstGeneration } from '../../types';
import type { Records, Response } from '../../values';
import { OCTET_STREAM } from '../input-reader';
import { writeArrowColumn, writeArrowRows } from './arrow';
import { writeArrowTensor } from './arrow-tensor';
import { type PredictionType, recordsAsJson, tensorsAsJson } from './json-response';
import { matrixOf, type Named, tensorsOf } from './result';

/** The form of response that a request asks for. */
export interface ResponseOptions {
  type: PredictionType;
  format: FirstGeneration['outputFormat'];
  /** Several tensors go as the parts of a form, and not as a zip. */
  asParts: boolean;
  /** A tensor in Arrow goes as a file with one column, and not as a Tensor message. */
  asArrowFile: boolean;
}

const binary = (body: Uint8Array): HttpResponse => ({ body, headers: { 'content-type': OCTET_STREAM } });

export function responseOf(
  { values: records, objects, config }: Response<Records> & { config: FirstGeneration },
  { type, format, asParts, asArrowFile }: ResponseOptions,
  limits: Limits,
): HttpResponse {
  if (isDetection(type) && !objects)
    throw failure('invalid-input', "The model's outputs are neither YOLO's nor SSD's.", 'Ask for RAW.');
  if (isDetection(type)) return json({ [config.outputNames[0] as string]: { batchId: crypto.randomUUID(), objects } });
  const holdsOnlyTensors = format === 'NUMPY' || format === 'ND4J';
  const tensors = tensorsOf(records, config) ?? (holdsOnlyTensors ? matrixOf(records, config) : undefined);
  if (!tensors && format === 'ARROW') return binary(writeArrowRows(records, config));
  if (!tensors || format === 'JSON') {
    checkFitsJson(records, limits);
    return json(tensors ? tensorsAsJson(tensors, type) : recordsAsJson(records, config));
  }
  const write = ([name, tensor]: Named[number]): [string, Uint8Array] => {
    const toArrow = (tensor: Tensor): Uint8Array =>
      asArrowFile ? writeArrowColumn(name, tensor) : writeArrowTensor(tensor);
    return [name, { NUMPY: writeNpy, ND4J: writeBinarySerde, ARROW: toArrow }[format](tensor)];
  };
  const files = tensors.map(write);
  if (files.length === 1) return binary(files[0]?.[1] as Uint8Array);
  return asParts ? multipart(files) : binary(zipSync(Object.fromEntries(files), { level: 0 }));
}

export const isDetection = (type: PredictionType): boolean => ['YOLO', 'SSD', 'RCNN'].includes(type);

/** `FormData` would give each part a file name, which Konduit's Python client takes for a piece of the part's name. */
function multipart(files: [string, Uint8Array][]): HttpResponse {
  const boundary = crypto.randomUUID();
  const encode = (text: string): Uint8Array => new TextEncoder().encode(text);
  const parts = files.flatMap(([name, bytes]) => {
    const disposition = `Content-Disposition: form-data; name="${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
    return [encode(`--${boundary}\r\n${disposition}\r\nContent-Type: ${OCTET_STREAM}\r\n\r\n`), bytes, encode('\r\n')];
  });
  parts.push(encode(`--${boundary}--\r\n`));
  return { body: joinBytes(parts), headers: { 'content-type': `multipart/form-data; boundary=${boundary}` } };
}
