import { decodeText } from '@inferloom/core/text-file';
import type { ConfigSource, Translated } from '@inferloom/runtime/service/dialect';
import { isServed, readFileOrUrl } from '@inferloom/store/plain-files';
import { resolveAddress } from '@inferloom/store/source';
import { translate } from '../translate';
import type { KonduitHost, TranslateOptions, Translation } from '../types';

/** Reads no model, and throws every fault at once. `baseOf` gives the base at which a path in the file was found. */
export async function translateKonduit(
  { document, base, request, store, settings, swaps }: ConfigSource,
  options?: TranslateOptions,
): Promise<Translation & { baseOf(path: string): string }> {
  const isLocal = (address: string): boolean => address.startsWith('file:');
  // Konduit resolves paths from the working folder. A downloaded config has none; a page tries its own URL second.
  const starts = isLocal(base) ? [request.base, base] : isLocal(request.base) ? [base] : [base, request.base];
  const addressOf = (url: URL): string => (isLocal(url.href) && store.pathOf?.(url)) || url.href;
  const bases = new Map<string, string>();
  const host: KonduitHost = {
    workingFolder: isLocal(base) ? addressOf(new URL('./.', request.base)) : undefined,
    async find(path) {
      const places = new Map(starts.map((start) => [resolveAddress(path, start, store).href, start]));
      const found = (url: string, tried: string[] = []) => ({ address: addressOf(new URL(url)), url, tried });
      for (const [url, start] of places) {
        const isThere = isLocal(url)
          ? await store.exists?.(new URL(url))
          : places.size === 1 || (!settings.mirror && (await isServed(new URL(url))));
        if (!isThere) continue;
        bases.set(path, start);
        return found(url);
      }
      // A mirror may have it, and a server that refuses HEAD may still answer GET.
      const { href } = resolveAddress(path, base, store);
      return found(
        href,
        settings.mirror || !isLocal(href) ? [] : [...places.keys()].map((url) => addressOf(new URL(url))),
      );
    },
    readText: async ({ url, address }) =>
      decodeText(await readFileOrUrl(new URL(url), store), address, 'invalid-config'),
  };
  const translation = await translate(document, host, { replaced: Object.keys(swaps), ...options });
  return { ...translation, baseOf: (path) => bases.get(path) ?? base };
}

export async function translateToRun(source: ConfigSource, { draft }: { draft: boolean }): Promise<Translated> {
  const served = source.request.hosting !== undefined;
  const { document, notices, baseOf } = await translateKonduit(source, { served, draft, keepPaths: true });
  return { document, notices: notices.map(({ message }) => message), baseOf };
}
