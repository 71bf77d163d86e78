import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { locate } from '@inferloom/core';
import { isOvms } from '@inferloom/ovms/index';
import { LISTING_NAME, type Listing, readListing } from '@inferloom/ovms/load/folders';
import { translateAll } from '@inferloom/ovms/load/translate';
import { fetchEntry } from '@inferloom/runtime/service/fetch-model';
import { storeFor } from '@inferloom/runtime/service/models';
import type { OpenedConfig } from '@inferloom/runtime/service/open-config';
import { type Prepared, planNative, prepareOpened } from '@inferloom/runtime/service/prepare';
import { sha256 } from '@inferloom/store/hash';
import { MANIFEST_NAME, type Manifest, type MirrorEntry, mirrorKey, parseManifest } from '@inferloom/store/mirror';
import { fileError, nodeStore } from '@inferloom/store/node/files';
import { writeWhole } from '@inferloom/store/node/write-whole';
import type { StoredFiles } from '@inferloom/store/store';
import { DownloadBar } from './progress';
import { type ModelFlags, openTarget, printNotices } from './target';
import { fileSize, printable } from './terminal';

/** Adds a pipeline's models to a mirror. The manifest is written last, so a pull that fails changes nothing in use. */
export async function pull(pipeline: string, mirror: string, flags: ModelFlags): Promise<void> {
  const opened = await openTarget(pipeline, flags);
  const { plans, listing } = isOvms(opened) ? await planOvms(opened, mirror) : { plans: [await prepareOpened(opened)] };
  const manifestPath = join(mirror, MANIFEST_NAME);
  const manifest: Manifest = existsSync(manifestPath)
    ? parseManifest(
        await readFile(manifestPath).catch((thrown) => Promise.reject(fileError(manifestPath, thrown))),
        manifestPath,
      )
    : { version: 1, sources: {} };
  for (const prepared of plans) await copyModels(prepared, mirror, manifest);
  if (listing) await write(join(mirror, LISTING_NAME), `${JSON.stringify(listing, null, 2)}\n`);
  await write(manifestPath, `${JSON.stringify(manifest, null, 2)}\n`);
  const swaps = flags.model ? ', and the same --model flags' : '';
  console.log(
    printable(`Use them with --mirror ${mirror}${swaps}. For a page, serve that folder and pass its URL as "mirror".`),
  );
}

/** Every model version and pipeline, and the folders' listing, which keeps what the mirror had of other configs. */
async function planOvms(opened: OpenedConfig, mirror: string): Promise<{ plans: Prepared[]; listing?: Listing }> {
  const { servables, unavailable, notices, listing } = await translateAll(opened);
  printNotices(notices.map(({ message }) => message));
  if (unavailable[0]) throw unavailable[0].error;
  const plans = servables.map(({ config }) => {
    const swaps = Object.entries(opened.swaps).filter(([name]) => Object.hasOwn(config.models ?? {}, name));
    return planNative({ ...opened, document: { value: config }, swaps: Object.fromEntries(swaps) });
  });
  const earlier = await readListing(pathToFileURL(mirror), nodeStore);
  const [folders, files] = [
    { ...earlier.folders, ...listing.folders },
    { ...earlier.files, ...listing.files },
  ];
  return { plans: await Promise.all(plans), listing: { ...listing, folders, files } };
}

async function copyModels(prepared: Prepared, mirror: string, manifest: Manifest): Promise<void> {
  const { plan, baseOf } = prepared;
  const bar = new DownloadBar();
  const store = storeFor(prepared, { store: nodeStore }, bar.update);

  for (const [name, model] of Object.entries(plan.models)) {
    try {
      const { sets } = await fetchEntry(store, model, { model: name, base: baseOf(name) }).finally(bar.stop);
      for (const { source, files } of sets) {
        const entry = await copyFiles(files, name, mirror);
        manifest.sources[mirrorKey(String(source), plan.name, name)] = entry;
        const size = [...files.read.values()].reduce((sum, bytes) => sum + bytes.length, 0);
        console.log(printable(`${name}: ${join(mirror, entry.folder, entry.main)} (${fileSize(size)})`));
      }
    } catch (thrown) {
      throw locate(thrown, { model: name }, 'invalid-model', 'Check that the file is a model.');
    }
  }
}

/** The folder is named after its content, so a web server may tell browsers to keep it for ever. */
async function copyFiles({ name: main, read }: StoredFiles, model: string, mirror: string): Promise<MirrorEntry> {
  const files: MirrorEntry['files'] = {};
  for (const name of [...read.keys()].sort()) files[name] = await sha256(read.get(name) as Uint8Array);
  const digest = await sha256(new TextEncoder().encode(JSON.stringify(files)));
  const folder = `${model.replace(/[^\w-]/g, '_')}-${digest.slice(0, 12)}`;
  for (const [name, bytes] of read) await write(join(mirror, folder, name), bytes);
  return { folder, main, files };
}

function write(path: string, data: string | Uint8Array): Promise<void> {
  return writeWhole(path, data).catch((thrown) => Promise.reject(fileError(path, thrown)));
}
