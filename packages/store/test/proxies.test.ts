import dns from 'node:dns';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect, createServer as createSocketServer } from 'node:net';
import { pipeline } from 'node:stream';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { dropAfter } from './host';
import { setUp, start } from './starts';

/** Every name is loopback's, so that nothing leaves this machine. */
beforeEach(() => {
  const { lookup } = dns;
  vi.spyOn(dns, 'lookup').mockImplementation((_, ...rest) => lookup('127.0.0.1', ...rest));
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy'])
    for (const spelt of [name, name.toUpperCase()]) vi.stubEnv(spelt, '');
});
afterEach(() => vi.restoreAllMocks());

/** It passes plain requests on to the host, and refuses tunnels. */
async function setUpProxy() {
  const host = await setUp({ '/m': 'the model' });
  const seen = [];
  const note = ({ method, url, headers }) => seen.push([method, url, headers['proxy-authorization']]);
  const proxy = createServer((asked, response) => {
    note(asked);
    request(host.url + new URL(asked.url).pathname, { method: asked.method, headers: asked.headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      answer.on('error', () => response.socket.end());
    }).end();
  });
  proxy.on('connect', (asked, socket) => note(asked) && socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close().closeAllConnections());
  const named = host.url.replace('127.0.0.1', 'models.test');
  return { host, seen, named, address: `127.0.0.1:${proxy.address().port}` };
}

test.each(['HTTP_PROXY', 'http_proxy'])(
  'S6: %s is followed, with its password, and a download resumes',
  async (name) => {
    const { host, seen, named, address } = await setUpProxy();
    vi.stubEnv(name, `http://me:secret@${address}`);
    host.faults = [dropAfter(4)];
    expect(await start(`${named}/m`)).toBe('the model');
    expect(seen).toEqual(Array(2).fill(['GET', `${named}/m`, `Basic ${btoa('me:secret')}`]));
  },
);

test("S6: HTTPS_PROXY is asked for a tunnel to the hub, and the proxy's refusal is told", async () => {
  const { seen, named, address } = await setUpProxy();
  vi.stubEnv('HTTPS_PROXY', address);
  vi.stubEnv('HF_ENDPOINT', named.replace('http', 'https'));
  await expect(start('hf:o/r')).rejects.toThrow(/could not be reached: Proxy response \(403\)/);
  expect(seen[0]).toEqual(['CONNECT', new URL(named).host, undefined]);
});

test.each(['other.test, models.test', '.test', '*'])('S6: NO_PROXY=%s is followed', async (exempt) => {
  const { seen, named, address } = await setUpProxy();
  vi.stubEnv('HTTP_PROXY', address);
  vi.stubEnv('NO_PROXY', exempt);
  expect([await start(`${named}/m`), seen]).toEqual(['the model', []]);
});

test('loopback is never asked of a proxy', async () => {
  const { host, seen, address } = await setUpProxy();
  vi.stubEnv('HTTP_PROXY', address);
  expect([await start(`${host.url}/m`), seen]).toEqual(['the model', []]);
});

test('a faulty variable that a download does not need is no fault', async () => {
  const { host, named } = await setUpProxy();
  vi.stubEnv('HTTPS_PROXY', 'socks4://127.0.0.1');
  expect(await start(`${named}/m`)).toBe('the model');
  vi.stubEnv('HTTP_PROXY', 'socks4://127.0.0.1');
  expect(await start(`${host.url}/m`)).toBe('the model');
  vi.stubEnv('NO_PROXY', new URL(named).host);
  expect(await start(`${named}/m?again`)).toBe('the model');
});

test('a redirect from an exempt host goes through the proxy', async () => {
  const { host, seen, named, address } = await setUpProxy();
  vi.stubEnv('HTTP_PROXY', address);
  host.faults = [(response) => response.writeHead(302, { location: `${named}/m` }).end()];
  expect([await start(`${host.url}/moved`), seen]).toEqual(['the model', [['GET', `${named}/m`, undefined]]]);
});

test('a socks5h proxy is given the name to resolve', async () => {
  const { host, named } = await setUpProxy();
  const names = [];
  // RFC 1928: a greeting, and then a request with the name after its length.
  const socks = createSocketServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.of(5, 0));
    const [asked] = await once(socket, 'data');
    names.push(asked.toString('latin1', 5, 5 + asked[4]));
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    pipeline(socket, connect(Number(new URL(host.url).port), '127.0.0.1'), socket, () => {});
  });
  await once(socks.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void socks.close());
  vi.stubEnv('HTTP_PROXY', `socks5h://127.0.0.1:${socks.address().port}`);
  expect([await start(`${named}/m`), names]).toEqual(['the model', ['models.test']]);
});

test('a faulty variable is named, without its value', async () => {
  const { named } = await setUpProxy();
  vi.stubEnv('HTTPS_PROXY', 'http://me:secret@');
  const { code, message } = await start(`${named.replace('http', 'https')}/m`).catch((thrown) => thrown);
  expect([code, message]).toEqual(['invalid-options', expect.stringMatching(/^HTTPS_PROXY(?!.*secret)/)]);
});
