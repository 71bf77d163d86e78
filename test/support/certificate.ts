import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { request } from 'node:https';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';

/** Writes a self-signed NAME.crt and NAME.key for 127.0.0.1, and gives clients that trust only that. */
export function makeCertificate(folder: string, name = 'server') {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const command = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test';
  const rest = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert];
  execFileSync('openssl', [...command.split(' '), ...rest], { stdio: 'ignore' });
  const ca = readFileSync(cert);

  /** A GET, or with JSON a POST. */
  async function send(url: string, json?: unknown) {
    const options = {
      ca,
      agent: false,
      ...(json && { method: 'POST', headers: { 'content-type': 'application/json' } }),
    };
    const [response] = await once(request(url, options).end(json && JSON.stringify(json)), 'response');
    return { status: response.statusCode, text: await text(response) };
  }

  /** One gRPC call, from a message's bytes to its response's. */
  async function call(address: string, path: string, message = new Uint8Array(), scheme = 'https') {
    const session = connect(`${scheme}://${address}`, { ca }).on('error', () => {});
    const prefix = Buffer.alloc(5);
    prefix.writeUInt32BE(message.length, 1);
    const stream = session.request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' });
    const bytes = await buffer(stream.end(Buffer.concat([prefix, message]))).finally(() => session.close());
    return bytes.subarray(5);
  }

  return { cert, key, ca, send, call };
}
