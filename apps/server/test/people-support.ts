import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { createServer } from 'inferloom/server';
import { runtime } from 'inferloom/server/node';
import { onTestFinished } from 'vitest';

/** Calls a server as curl would. A plain object is sent as JSON, and a token of `null` is left out. */
export const clientOf =
  (url, usualToken = 'admin-secret') =>
  async (method, path, body = undefined, { token = usualToken, headers = {} } = {}) => {
    const isPlain = body !== undefined && Object.getPrototypeOf(body) === Object.prototype;
    const response = await fetch(url + path, {
      method,
      body: isPlain ? JSON.stringify(body, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value)) : body,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      duplex: 'half',
    });
    const text = await response.text();
    const json = text ? JSON.parse(text) : {};
    return { status: response.status, headers: response.headers, text, json, code: json.error?.code };
  };

/** A server with no pipeline, mounted in another app on loopback. It ends with the test. */
export async function mount(gallery, options = {}) {
  const own = createServer({ runtime, pipelines: [], gallery, adminTokens: ['admin-secret'], ...options });
  await own.ready;
  const { fetch } = new Hono().route('/ml', own.app);
  // Hono's own clean-up of a refused upload has a timer of half a second, which a busy machine would miss.
  const settings = { overrideGlobalObjects: false, autoCleanupIncoming: false };
  const listener = serve({ fetch, hostname: '127.0.0.1', port: 0, ...settings });
  await once(listener, 'listening');
  onTestFinished(async () => {
    await own.close();
    listener.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${listener.address().port}/ml`;
  return { url, app: own.app, call: clientOf(url) };
}
