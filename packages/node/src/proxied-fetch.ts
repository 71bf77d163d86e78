import { failure } from '@inferloom/core';
import type { Fetch } from '@inferloom/store/request';

const variable = (name: string): string => process.env[name.toLowerCase()] || process.env[name] || '';

function proxyIn(name: string): string {
  const value = variable(name);
  // As with curl, the scheme may be left out.
  const address = !value || value.includes('://') ? value : `http://${value}`;
  if (!address || (URL.canParse(address) && /^(https?|socks5?):/i.test(address))) return address;
  // The value may hold a password, so it is not quoted.
  throw failure('invalid-options', `${name} is not a proxy's URL.`, 'Write it as http://HOST:PORT.');
}

/** Node's own `fetch` ignores HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export const proxiedFetch: Fetch = async (url, init) => {
  const [httpProxy, httpsProxy, exempt] = [proxyIn('HTTP_PROXY'), proxyIn('HTTPS_PROXY'), variable('NO_PROXY')];
  // undici is slow to load, so only those with a proxy wait for it.
  if (!(httpProxy || httpsProxy) || !url.protocol.startsWith('http')) return fetch(url, init);
  const undici = await import('undici');
  const dispatcher = new undici.EnvHttpProxyAgent({
    httpProxy,
    httpsProxy,
    // As in browsers: a proxy's loopback is not ours.
    noProxy: exempt === '*' ? exempt : `${exempt},localhost,127.0.0.1,[::1]`,
    // Most proxies open tunnels only to port 443.
    proxyTunnel: false,
  });
  try {
    return (await undici.fetch(url, { ...(init as object), dispatcher })) as unknown as Response;
  } finally {
    // It waits for the body to be read. Bun has a stub for undici, with no `close`, and follows proxies itself.
    dispatcher.close?.().catch(() => {});
  }
};
