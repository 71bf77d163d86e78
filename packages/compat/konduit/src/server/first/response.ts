import { joinBytes, type Tensor } from '@inferloom/core';
import { writeNpy } from '@inferloom/formats/arrays/npy';
import { writeBinarySerde } from '@inferloom/formats/dl4j/binary-serde';
import { badRequest, checkFitsJson, type HttpResponse, json, type Limits } from '@inferloom/serving';
import { strToU8, zipSync } from 'fflate';
import type { FirstGeneration } from '../../types';
import type { Records, Response } from '../../values';
import { binary, OCTET_STREAM } from '../media';
import { writeArrowColumn, writeArrowRows } from './arrow';
import { writeArrowTensor } from './arrow-tensor';
import { type PredictionType, recordsAsJson, tensorsAsJson } from './json-response';
import { matrixOf, tensorsOf } from './result';

/** The form of response that a request asks for. */
export interface ResponseOptions {
  type: PredictionType;
  format: FirstGeneration['outputFormat'];
  /** Several tensors go as the parts of a form, and not as a zip. */
  asParts: boolean;
  /** A tensor in Arrow goes as a file with one column, and not as a Tensor message. */
  asArrowFile: boolean;
}

export function responseOf(
  { values: records, objects, config }: Response<Records> & { config: FirstGeneration },
  { type, format, asParts, asArrowFile }: ResponseOptions,
  limits: Limits,
): HttpResponse {
  if (isDetection(type) && !objects)
    throw badRequest("The model's outputs are neither YOLO's nor SSD's.", 'Ask for RAW.');
  if (isDetection(type)) return json({ [config.outputNames[0] as string]: { batchId: crypto.randomUUID(), objects } });
  const holdsOnlyTensors = format === 'NUMPY' || format === 'ND4J';
  const tensors = tensorsOf(records, config) ?? (holdsOnlyTensors ? matrixOf(records, config) : undefined);
  if (!tensors && format === 'ARROW') return binary(writeArrowRows(records, config));
  if (!tensors || format === 'JSON') {
    checkFitsJson(records, limits);
    return json(tensors ? tensorsAsJson(tensors, type) : recordsAsJson(records, config));
  }
  const write = (name: string, tensor: Tensor): Uint8Array => {
    if (format === 'ARROW') return asArrowFile ? writeArrowColumn(name, tensor) : writeArrowTensor(tensor);
    return format === 'NUMPY' ? writeNpy(tensor) : writeBinarySerde(tensor);
  };
  const files = tensors.map(([name, tensor]): [string, Uint8Array] => [name, write(name, tensor)]);
  if (files.length === 1) return binary(files[0]?.[1] as Uint8Array);
  return asParts ? multipart(files) : binary(zipSync(Object.fromEntries(files), { level: 0 }));
}

export const isDetection = (type: PredictionType): boolean => ['YOLO', 'SSD', 'RCNN'].includes(type);

/** `FormData` would give each part a file name, which Konduit's Python client takes for a piece of the part's name. */
function multipart(files: [string, Uint8Array][]): HttpResponse {
  const boundary = crypto.randomUUID();
  const parts = files.flatMap(([name, bytes]) => {
    const disposition = `Content-Disposition: form-data; name="${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
    return [
      strToU8(`--${boundary}\r\n${disposition}\r\nContent-Type: ${OCTET_STREAM}\r\n\r\n`),
      bytes,
      strToU8('\r\n'),
    ];
  });
  parts.push(strToU8(`--${boundary}--\r\n`));
  return { body: joinBytes(parts), headers: { 'content-type': `multipart/form-data; boundary=${boundary}` } };
}
