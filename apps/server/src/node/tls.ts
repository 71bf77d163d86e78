import { createPrivateKey, X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { failure, reasonOf } from '@inferloom/core';
import type { TlsFiles } from '@inferloom/serving';
import { readUserFile } from '@inferloom/store/node/file-error';

/** The options of Node's TLS servers. */
export interface Tls {
  cert: string;
  key: string;
  handshakeTimeout: number;
}

const HANDSHAKE_MS = 20_000;
const PEM_BLOCK = /-----BEGIN [A-Z\d ]+-----[\s\S]*?-----END [A-Z\d ]+-----/g;

/** Only the PEM blocks, as a file may have other text around them, or be binary. */
async function readPem(path: string): Promise<string> {
  const text = String(await readUserFile(path));
  return (text.match(PEM_BLOCK) ?? []).map((block) => `${block.replace(/\r+\n?/g, '\n')}\n`).join('');
}

function attempt<T>(parse: () => T, reason: (thrown: unknown) => string, remedy: string): T {
  try {
    return parse();
  } catch (thrown) {
    throw failure('invalid-options', reason(thrown), remedy, thrown);
  }
}

/** Reads a certificate and its key, and checks that they can serve. Node would start with an empty one, and fail each client. */
export async function readTls(files: TlsFiles): Promise<Tls> {
  const [cert, key] = [await readPem(files.cert), await readPem(files.key)];
  const certificate = attempt(
    () => new X509Certificate(cert),
    () => `${files.cert} holds no certificate in PEM.`,
    'Give a file with "-----BEGIN CERTIFICATE-----": the server\'s own, and then any intermediates.',
  );
  if (/BEGIN ENCRYPTED|^Proc-Type:.*ENCRYPTED/m.test(key)) {
    const remedy = 'Decrypt it with "openssl pkey -in KEY -out PLAIN", and let only the server\'s user read that.';
    throw failure('invalid-options', `The key in ${files.key} is encrypted.`, remedy);
  }
  const privateKey = attempt(
    () => createPrivateKey(key),
    () => `${files.key} holds no private key in PEM.`,
    'Give a file with "-----BEGIN PRIVATE KEY-----".',
  );
  if (!certificate.checkPrivateKey(privateKey)) {
    const reason = `The key in ${files.key} does not belong to the first certificate in ${files.cert}.`;
    throw failure('invalid-options', reason, "Give the certificate's own key, and put any intermediates after it.");
  }
  attempt(
    () => createSecureContext({ cert, key }),
    (thrown) => `${files.cert} cannot be used for TLS: ${reasonOf(thrown)}`,
    'Make a new certificate and key.',
  );
  return { cert, key, handshakeTimeout: HANDSHAKE_MS };
}
