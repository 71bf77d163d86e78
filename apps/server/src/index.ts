// `inferloom/server`. Nothing here, or below it, imports from Node.
export { InferloomError } from '@inferloom/core/errors';
export { decodeValue, encodeValue, WIRE_TYPE } from '@inferloom/core/values/wire';
export type { RequestRecord, ServerEvent } from './events';
export type { Limits } from './limits';
export type { Deployment } from './served';
export { createServer, type Server, type ServerOptions } from './server';
