// Media types and encodings that both generations use.
import type { HttpResponse } from '@inferloom/serving/http/response';
import { strFromU8 } from 'fflate';

export const OCTET_STREAM = 'application/octet-stream';
export const MULTIPART = /^\s*multipart\/(form-data|mixed)\s*(?=;|$)/i;

export const binary = (body: Uint8Array): HttpResponse => ({ body, headers: { 'content-type': OCTET_STREAM } });
export const toBase64 = (bytes: Uint8Array): string => btoa(strFromU8(bytes, true));
