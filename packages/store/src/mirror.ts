import { failure, quoted, validate } from '@inferloom/core';
import { checksum } from '@inferloom/core/checksum';
import * as z from 'zod/mini';
import { publicAddress } from './download';
import { isHubName, isRemote } from './source';

export const MANIFEST_NAME = 'inferloom-mirror.json';

const manifestSchema = z.object({
  version: z.literal(1),
  /** By `mirrorKey`: a folder of the mirror, its main file, and the SHA-256 of each file in it. */
  sources: z.record(
    z.string(),
    z.object({ folder: z.string(), main: z.string(), files: z.record(z.string(), z.string()) }),
  ),
});

export type Manifest = z.output<typeof manifestSchema>;
export type MirrorEntry = Manifest['sources'][string];

/** A path means something only within its config, so its key names the pipeline and the model too. */
export function mirrorKey(source: string, pipeline: string | undefined, model: string): string {
  // The manifest is published, so the folders of an absolute path are replaced with a checksum.
  if (!isRemote(source))
    return `${pipeline ?? ''}/${model}: ${source.replace(/^(\/|[a-z]:\\|file:).*(?=[\\/])/i, (folders) => `#${checksum(folders)}`)}`;
  // Likewise, a password is removed and a signed query is replaced with a checksum.
  const url = !isHubName(source) && URL.canParse(source) ? new URL(source) : undefined;
  return url && (url.search || url.username || url.password)
    ? `${publicAddress(url)} #${checksum(url.search)}`
    : source;
}

/** Each tower of a checkpoint has files of its own. */
export const withEmbed = (key: string, embed: string | undefined): string => (embed ? `${key} (${embed})` : key);

export function parseManifest(bytes: Uint8Array, address: string): Manifest {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    // Refused below, like any other content.
  }
  const { value } = validate(manifestSchema, json);
  if (value) return value;
  throw failure(
    'invalid-options',
    `${address} is not a mirror's manifest of version 1.`,
    'Make the folder with "inferloom pull".',
  );
}

/** Finds an entry by its key or, for a pinned file, by its hash under any key. */
export function findInMirror(manifest: Manifest, key: string, sha256: string | undefined): MirrorEntry | undefined {
  const named = Object.hasOwn(manifest.sources, key) ? manifest.sources[key] : undefined;
  if (!sha256 || named?.files[named.main] === sha256) return named;
  // Two trainings of one network have the same graph, so a graph's hash does not identify weights in other files.
  const isSame = ({ main, files }: MirrorEntry): boolean =>
    files[main] === sha256 &&
    !/(\.json|^saved_model\.pb)$/.test(main) &&
    Object.keys(files).every((name) => name === main || name.endsWith('.json'));
  return Object.values(manifest.sources).find(isSame) ?? named;
}

export function missingFromMirror(manifest: Manifest, source: string, mirror: string): Error {
  const reason = `The mirror ${mirror} does not have ${source}. It has ${quoted(Object.keys(manifest.sources)) || 'no models'}.`;
  return failure('download-failed', reason, 'Run "inferloom pull" into it, with the same pipeline and models as here.');
}
