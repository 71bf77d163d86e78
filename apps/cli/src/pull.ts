import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { locate } from '@inferloom/core';
import { fileError, nodeStore } from '@inferloom/node/files';
import { writeWhole } from '@inferloom/node/write-whole';
import { fetchModel } from '@inferloom/runtime/service/models';
import { sha256 } from '@inferloom/store/hash';
import { MANIFEST_NAME, type Manifest, type MirrorEntry, mirrorKey, parseManifest } from '@inferloom/store/mirror';
import { ModelStore, type StoredFiles } from '@inferloom/store/store';
import { DownloadBar } from './progress';
import { type ModelFlags, prepareTarget } from './target';
import { fileSize, printable } from './terminal';

/** Adds a pipeline's models to a mirror. The manifest is written last, so a pull that fails changes nothing in use. */
export async function pull(pipeline: string, mirror: string, flags: ModelFlags): Promise<void> {
  const { plan, settings, baseOf } = await prepareTarget(pipeline, flags);
  const manifestPath = join(mirror, MANIFEST_NAME);
  const manifest: Manifest = existsSync(manifestPath)
    ? parseManifest(
        await readFile(manifestPath).catch((thrown) => Promise.reject(fileError(manifestPath, thrown))),
        manifestPath,
      )
    : { version: 1, sources: {} };
  const bar = new DownloadBar();
  const store = new ModelStore(nodeStore, { ...settings, pipeline: plan.name, onProgress: bar.update });

  for (const [name, model] of Object.entries(plan.models)) {
    try {
      const { sets } = await fetchModel(store, model, { model: name, base: baseOf(name) }).finally(bar.stop);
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
  await write(manifestPath, `${JSON.stringify(manifest, null, 2)}\n`);
  const swaps = flags.model ? ', and the same --model flags' : '';
  console.log(
    printable(`Use them with --mirror ${mirror}${swaps}. For a page, serve that folder and pass its URL as "mirror".`),
  );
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
