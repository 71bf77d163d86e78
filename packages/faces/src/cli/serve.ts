import { inBytes, readTokens } from '@inferloom/command/access';
import type { ServeHooks } from '@inferloom/command/pack';
import type { Log } from '@inferloom/serving/events';
import { isDatabaseUrl } from '../gallery/database-url';
import type { Gallery } from '../gallery/gallery';
import type { RemoteGallery } from '../gallery/remote';
import { withoutNames } from '../server/store';
import type { OpenGallery } from './find-faces';
import { type MatchFlags, openForMatching } from './match';

export interface ServeFlags extends MatchFlags {
  adminTokenFile?: string;
  identifyRate: number;
  maxImportMb: number;
}

export const adminTokensOf = ({ adminTokenFile }: ServeFlags): Promise<string[]> =>
  readTokens('INFERLOOM_ADMIN_TOKENS', adminTokenFile);

/** `serve --gallery`, and who may use it. */
export async function serveGallery(
  flags: ServeFlags,
  openGallery: OpenGallery,
  connectGallery: OpenGallery<RemoteGallery>,
  log: Log,
): Promise<ServeHooks> {
  const adminTokens = await adminTokensOf(flags);
  // Each search asks the database, so every replica sees a change at once.
  const open: OpenGallery<Gallery | RemoteGallery> = isDatabaseUrl(flags.gallery) ? connectGallery : openGallery;
  // An admin can enrol the first person, so the gallery need not exist yet.
  const gallery = await openForMatching(flags, open, adminTokens.length > 0);
  if ('onError' in gallery)
    gallery.onError((error) =>
      log.write('error', 'gallery-unreadable', { code: error.code, message: withoutNames(error) }),
    );
  const limits = { identifyRate: flags.identifyRate, maxImportBytes: inBytes(flags.maxImportMb) };
  return { options: { gallery, adminTokens, ...limits }, close: () => gallery.close() };
}
