import { failure } from '@inferloom/core';
import type { TlsFiles } from '@inferloom/serving';
import type { Translation } from '../types';

const SELF_SIGNED =
  'openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem';

/** The files of the first config that has `useSsl`, for a server whose flags name none. */
export function tlsOf(configs: Translation[]): TlsFiles | undefined {
  const [files] = configs.flatMap((config) => (config.generation === 2 && config.tls) || []);
  if (!files) return undefined;
  const { cert, key } = files;
  if (cert && key) return { cert, key };
  // Konduit makes a certificate at each start, which no client can verify.
  const reason = `The config has "useSsl", but no "${cert ? 'sslKeyPath' : 'sslCertificatePath'}".`;
  const remedy = `Add it, or pass --tls-cert and --tls-key. For a self-signed pair, run: ${SELF_SIGNED}`;
  throw failure('invalid-config', reason, remedy);
}
