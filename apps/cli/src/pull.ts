import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DownloadBar, fileSize, type ModelFlags, print } from '@inferloom/command';
import { locate } from '@inferloom/core';
import { fetchEntry } from '@inferloom/runtime/service/fetch-model';
import { storeFor } from '@inferloom/runtime/service/models';
import { type Prepared, prepareOpened } from '@inferloom/runtime/service/prepare';
import { sha256 } from '@inferloom/store/hash';
import {
  MANIFEST_NAME,
  type Manifest,
  type MirrorEntry,
  mirrorKey,
  parseManifest,
  withEmbed,
} from '@inferloom/store/mirror';
import { readUserFile, writeUserFile } from '@inferloom/store/node/file-error';
import { nodeStore } from '@inferloom/store/node/files';
import type { StoredFiles } from '@inferloom/store/store';
import { readConfig } from './configs';

/** Adds a pipeline's models to a mirror. The manifest is written last, so a failed pull leaves the mirror valid. */
export async function pull(pipeline: string, mirror: string, flags: ModelFlags): Promise<void> {
  const { opened, hooks } = await readConfig(pipeline, flags);
  const { plans, files } = (await hooks?.pull?.(opened, mirror)) ?? { plans: [await prepareOpened(opened)], files: {} };
  const manifestPath = join(mirror, MANIFEST_NAME);
  const manifest: Manifest = existsSync(manifestPath)
    ? parseManifest(await readUserFile(manifestPath), manifestPath)
    : { version: 1, sources: {} };
  for (const prepared of plans) await copyModels(prepared, mirror, manifest);
  for (const [name, value] of Object.entries(files)) await writeJson(join(mirror, name), value);
  await writeJson(manifestPath, manifest);
  const swaps = flags.model ? ', and the same --model flags' : '';
  print(`Use them with --mirror ${mirror}${swaps}. For a page, serve that folder and pass its URL as "mirror".`);
}

const writeJson = (path: string, value: unknown): Promise<void> =>
  writeUserFile(path, `${JSON.stringify(value, null, 2)}\n`);

async function copyModels(prepared: Prepared, mirror: string, manifest: Manifest): Promise<void> {
  const { plan, baseOf } = prepared;
  const bar = new DownloadBar();
  const store = storeFor(prepared, { store: nodeStore }, bar.update);

  for (const [name, model] of Object.entries(plan.models)) {
    try {
      const { sets } = await fetchEntry(store, model, { model: name, base: baseOf(name) }).finally(bar.stop);
      for (const [index, { source, files }] of sets.entries()) {
        const entry = await copyFiles(files, name, mirror);
        const key = mirrorKey(String(source), plan.name, name);
        // Only the first set is the model's own, and any other is its labels.
        manifest.sources[index === 0 ? withEmbed(key, model.embed) : key] = entry;
        const size = [...files.read.values()].reduce((sum, bytes) => sum + bytes.length, 0);
        print(`${name}: ${join(mirror, entry.folder, entry.main)} (${fileSize(size)})`);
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
  for (const [name, bytes] of read) await writeUserFile(join(mirror, folder, name), bytes);
  return { folder, main, files };
}
