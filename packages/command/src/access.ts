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

export const inBytes = (megabytes: number): number => Math.ceil(megabytes * 1e6);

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
  const tokens = [...(flags.token ?? []), ...(await readTokens('INFERLOOM_TOKENS', flags.tokenFile))];
  return { cors, allowHost, limits, tls: tlsFilesOf(flags), tokens };
}

/** The tokens in an environment variable and in a file. */
export async function readTokens(variable: string, file: string | undefined): Promise<string[]> {
  const split = (text: string, source: string): string[] => {
    const tokens = text.split(/[\s,]+/).filter(Boolean);
    if (tokens.length > 0) return tokens;
    // Starting without one would leave the server open.
    throw failure('invalid-options', `${source} holds no token.`, 'Put one there, or leave it out.');
  };
  const text = process.env[variable];
  return [
    ...(text === undefined ? [] : split(text, variable)),
    ...(file === undefined ? [] : split(decodeText(await readUserFile(file), file, 'invalid-options'), file)),
  ];
}
