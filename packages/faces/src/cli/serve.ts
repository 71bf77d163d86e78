import { inBytes, readTokens } from '@inferloom/command/access';
import type { ServeHooks } from '@inferloom/command/pack';
import type { Log } from '@inferloom/serving/events';
import { withoutNames } from '../server/store';
import { type MatchFlags, openForMatching } from './match';
import type { ReachGallery } from './open';

export interface ServeFlags extends MatchFlags {
  adminTokenFile?: string;
  identifyRate: number;
  maxImportMb: number;
}

export const adminTokensOf = ({ adminTokenFile }: ServeFlags): Promise<string[]> =>
  readTokens('INFERLOOM_ADMIN_TOKENS', adminTokenFile);

/** `serve --gallery`, and who may use it. */
export async function serveGallery(flags: ServeFlags, reachGallery: ReachGallery, log: Log): Promise<ServeHooks> {
  const adminTokens = await adminTokensOf(flags);
  // An admin can enrol the first person, so the gallery need not exist yet.
  const gallery = await openForMatching(flags, reachGallery, adminTokens.length > 0);
  if ('onError' in gallery)
    gallery.onError((error) =>
      log.write('error', 'gallery-unreadable', { code: error.code, message: withoutNames(error) }),
    );
  const limits = { identifyRate: flags.identifyRate, maxImportBytes: inBytes(flags.maxImportMb) };
  return { options: { gallery, adminTokens, ...limits }, close: () => gallery.close() };
}
