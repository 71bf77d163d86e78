import { failure } from '@inferloom/core';
import type { Fetch } from '../request';

const variable = (name: string): string => process.env[name.toLowerCase()] || process.env[name] || '';

/** Never proxied, as in browsers, since the proxy would connect to its own machine. */
const LOOPBACK = 'localhost,127.0.0.1,[::1]';

/** An entry covers its subdomains, and may name a port. */
function isExempt({ hostname, port, protocol }: URL): boolean {
  const host = `.${hostname}`;
  const withPort = `${host}:${port || (protocol === 'https:' ? 443 : 80)}`;
  return `${variable('NO_PROXY')},${LOOPBACK}`.split(/[,\s]+/).some((entry) => {
    const ending = `.${entry.toLowerCase().replace(/^\*?\./, '')}`;
    return entry === '*' || (entry !== '' && (host.endsWith(ending) || withPort.endsWith(ending)));
  });
}

/** Other programs read these variables too, so only the one that this address needs has to be valid. */
function proxyFor(url: URL): string | undefined {
  const name = url.protocol === 'https:' && variable('HTTPS_PROXY') ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = variable(name);
  if (!value || isExempt(url)) return undefined;
  // As with curl, the scheme may be left out. undici's socks5 leaves names to the proxy, which is what socks5h asks.
  const address = value.includes('://') ? value.replace(/^socks5h:/i, 'socks5:') : `http://${value}`;
  if (URL.canParse(address) && /^(https?|socks5?):/i.test(address)) return address;
  // The value may hold a password, so it is not quoted.
  throw failure('invalid-options', `${name} is not a proxy's URL.`, 'Write it as http://HOST:PORT.');
}

/** Node's own `fetch` ignores HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export const proxiedFetch: Fetch = async (url, init) => {
  // undici is slow to load, so only those with a proxy wait for it.
  if (!(variable('HTTP_PROXY') || variable('HTTPS_PROXY')) || !url.protocol.startsWith('http')) return fetch(url, init);
  // Thrown from within `fetch`, a faulty variable would be reported as an unreachable server.
  proxyFor(url);
  const undici = await import('undici');
  // A redirect may lead to an address that needs another proxy, or none.
  const dispatcher = new undici.Agent({
    factory(origin, options) {
      const uri = proxyFor(new URL(origin));
      // Most proxies open tunnels only to port 443.
      return uri ? new undici.ProxyAgent({ uri, proxyTunnel: false }) : new undici.Pool(origin, options);
    },
  });
  try {
    return (await undici.fetch(url, { ...(init as object), dispatcher })) as unknown as Response;
  } finally {
    // It waits for the body to be read. Bun has a stub for undici, with no `close`, and follows proxies itself.
    dispatcher.close?.().catch(() => {});
  }
};
