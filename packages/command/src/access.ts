import { decodeText, failure } from '@inferloom/core';
import type { DaemonOptions, Limits } from '@inferloom/serving';
import { readUserFile } from '@inferloom/store/node/file-error';
import { type TlsFlags, tlsFilesOf } from './tls';

type Counts = Omit<Limits, `${string}Bytes`>;

/** What `withAccessFlags` gives. */
export interface AccessFlags extends Pick<DaemonOptions, 'cors' | 'allowHost'>, Counts, TlsFlags {
  maxBodyMb: number;
  maxHeldMb: number;
  maxTensorMb: number;
  token?: string[];
  tokenFile?: string;
}

const inBytes = (megabytes: number): number => Math.ceil(megabytes * 1e6);

export async function accessOf(
  flags: AccessFlags,
): Promise<Pick<DaemonOptions, 'tokens' | 'limits' | 'cors' | 'allowHost' | 'tls'>> {
  const { cors, allowHost, maxPixels, maxItems, maxNesting, maxValues, maxQueue, maxBatch, timeoutMs } = flags;
  const limits = {
    ...{ maxPixels, maxItems, maxNesting, maxValues, maxQueue, maxBatch, timeoutMs },
    maxBodyBytes: inBytes(flags.maxBodyMb),
    maxHeldBytes: inBytes(flags.maxHeldMb),
    maxTensorBytes: inBytes(flags.maxTensorMb),
  };
  return { cors, allowHost, limits, tls: tlsFilesOf(flags), tokens: await readTokens(flags) };
}

async function readTokens({ token = [], tokenFile }: AccessFlags): Promise<string[]> {
  const split = (text: string, source: string): string[] => {
    const tokens = text.split(/[\s,]+/).filter(Boolean);
    if (tokens.length > 0) return tokens;
    // Starting without one would leave the server open.
    throw failure('invalid-options', `${source} holds no token.`, 'Put one there, or leave it out.');
  };
  const variable = process.env.INFERLOOM_TOKENS;
  const readTokenFile = async (path: string): Promise<string[]> =>
    split(decodeText(await readUserFile(path), path, 'invalid-options'), path);
  return [
    ...token,
    ...(variable === undefined ? [] : split(variable, 'INFERLOOM_TOKENS')),
    ...(tokenFile === undefined ? [] : await readTokenFile(tokenFile)),
  ];
}
