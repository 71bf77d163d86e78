// `inferloom/server`. Nothing here, or below it, imports from Node.
import { decodeValue as decodeGuarded } from '@inferloom/core/values/wire';

export { InferloomError } from '@inferloom/core/errors';
export { encodeValue, WIRE_TYPE } from '@inferloom/core/values/wire';
export type { Runtime } from '@inferloom/runtime/hosting/protocol';
export type { Deployment } from '@inferloom/serving/deployment';
export type { RequestRecord, ServerEvent } from '@inferloom/serving/events';
export type { Limits } from '@inferloom/serving/limits';
export { createServer, type Server, type ServerOptions } from './server';

/** Reads what `encodeValue` wrote. Typed arrays in the result are views of the message, where its alignment allows. */
export const decodeValue: (message: Uint8Array) => unknown = decodeGuarded;
