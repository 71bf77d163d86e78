// Small files beside a config, which are neither cached nor mirrored.
import { download } from './download';
import type { StoreHost } from './host';
import { request } from './request';

export const readFileOrUrl = (url: URL, store: StoreHost): Promise<Uint8Array> =>
  url.protocol === 'file:' && store.readFile ? store.readFile(url) : download(url, { remedy: 'Check the address.' });

/** Whether a server has the file. HTML does not count, since many answer an unknown path with their index page. */
export async function isServed(url: URL): Promise<boolean> {
  const response = await request(url, { method: 'HEAD' }).catch(() => undefined);
  return Boolean(response?.ok) && !response?.headers.get('content-type')?.includes('html');
}
