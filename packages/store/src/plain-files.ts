// Files that are neither cached nor mirrored, such as configs and input images.
import { type DownloadOptions, download } from './download';
import type { StoreHost } from './host';
import { request } from './request';

export function readFileOrUrl(url: URL, store: StoreHost, options?: DownloadOptions): Promise<Uint8Array> {
  if (url.protocol === 'file:' && store.readFile) return store.readFile(url, options?.enough);
  return download(url, options ?? { remedy: 'Check the address.' });
}

/** Whether a server has the file. HTML does not count, since many answer an unknown path with their index page. */
export async function isServed(url: URL): Promise<boolean> {
  const response = await request(url, { method: 'HEAD' }).catch(() => undefined);
  return Boolean(response?.ok) && !response?.headers.get('content-type')?.includes('html');
}
