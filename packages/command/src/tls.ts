import { failure } from '@inferloom/core';
import type { TlsFiles } from '@inferloom/serving';

export interface TlsFlags {
  tlsCert?: string;
  tlsKey?: string;
}

/** An empty flag, as from a variable that is not set, must not fall back to plain HTTP. */
export function tlsFilesOf({ tlsCert: cert, tlsKey: key }: TlsFlags): TlsFiles | undefined {
  if (cert === undefined && key === undefined) return undefined;
  if (cert && key) return { cert, key };
  throw failure(
    'invalid-options',
    `--tls-${cert ? 'key' : 'cert'} names no file.`,
    'Give both --tls-cert and --tls-key.',
  );
}
