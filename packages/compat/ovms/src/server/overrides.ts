import type { InferloomError } from '@inferloom/core/errors';
import { json, respond } from '@inferloom/serving/http/response';
import type { Context } from 'hono';
import type { ModelCatalog } from './catalog';
import type { OvmsOverrides } from './states';

/** The names, versions and states of OVMS configs. A drop-in also has OVMS's name and its errors for bad JSON. */
export function overridesOf(catalog: ModelCatalog, isDropIn: boolean): OvmsOverrides {
  const isBadJson = ({ code, cause }: InferloomError): boolean =>
    isDropIn && code === 'invalid-input' && cause instanceof SyntaxError;
  return {
    serverName: isDropIn ? 'OpenVINO Model Server' : undefined,
    statusOf: (error) => (isBadJson(error) ? 412 : undefined),
    isModelReady: (...request) => catalog.statesOf(...request)?.some(({ state }) => state === 'AVAILABLE'),
    findModel: (...request) => catalog.find(...request),
    statesOf: (...request) => catalog.statesOf(...request),
    messageOf(error) {
      const { code, reason, remedy } = error;
      if (isBadJson(error)) return `The file is not valid json - ${error.message}`;
      // Clients that rely on the abort compare its whole text.
      if (code === 'no-content') return reason.replace(/\.$/, '');
      // The step that checks ranges and batches of images is ours, and its name would come before OVMS's sentence.
      return /^Invalid input (shape|batch size):/.test(reason) ? `${reason.replace(':', ' -')} ${remedy}` : undefined;
    },
  };
}

const KNOWN_PATH = /^\/(metrics|v1\/config(\/reload)?|v2(\/health\/(live|ready))?|v[12]\/models\/.+)$/;
const MODEL_PATH = /^\/v[12]\/models\/[^/]+(\/(versions|labels)\/[^/]+)?(\/(metadata|ready|infer))?$/;

/** For a request that no route took. */
export function noSuchRoute(c: Context): Response {
  const { path } = c.req;
  const isKnown = KNOWN_PATH.test(path) && (!path.includes('/models/') || MODEL_PATH.test(path));
  return respond(c, isKnown ? json({ error: 'Unsupported method' }, 406) : json({ error: 'Invalid request URL' }, 400));
}
