import { readdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { ModelConfig } from '@inferloom/core';
import { type OpenedConfig, openConfig } from '@inferloom/runtime/service/open-config';
import type { ConfigPlatform } from '@inferloom/runtime/service/platform';
import { fullAddress } from '@inferloom/store/node/files';
import { workingFolder } from '@inferloom/store/node/working-folder';
import { translateAll } from '../../load/translate';
import type { OvmsConfig } from '../../schema';
import { readOvmsConfig } from '../../translate';
import type { Ports, Translation, Unavailable } from '../../types';

/** A config and its model folders, as they were at one moment. */
export interface Snapshot {
  /** The last version of the file that was valid. */
  opened: OpenedConfig;
  config: OvmsConfig;
  /** Why the present one is not. */
  error?: Error;
  /** The sizes and times of the files in each version folder, and of each custom node's library. */
  stamps: Map<string, string>;
  /** Differs when any of those does. */
  digest: string;
}

/** Invalid paths are skipped here. The translator reports them, as faults of their own model or pipelines. */
function resolveAll(paths: string[], base: string): string[] {
  const resolved = paths.flatMap((path) => {
    try {
      return fullAddress(path, base);
    } catch {
      return [];
    }
  });
  return [...new Set(resolved)];
}

const list = async (folder: string): Promise<string[]> => (await readdir(folder).catch(() => [])).sort();

async function stampOf(file: string): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  return [file, found?.size, found?.mtimeMs, found?.mode].join();
}

async function stampVersions(base: string): Promise<[folder: string, stamp: string][]> {
  const folders = (await list(base)).filter((name) => /^\d+$/.test(name)).map((name) => join(base, name));
  const stamp = async (folder: string): Promise<[string, string]> => {
    const files = (await list(folder)).filter((name) => !name.startsWith('.'));
    return [folder, (await Promise.all(files.map((name) => stampOf(join(folder, name))))).join()];
  };
  return Promise.all(folders.map(stamp));
}

interface Host {
  platform: ConfigPlatform;
  notice(message: string): void;
}

/** One OVMS config on disk. Scanning it is cheap, and a model's file is read again only when it has changed. */
export class Source {
  readonly #config: unknown;
  readonly #options: object;
  readonly #host: Host;
  #file: Pick<Snapshot, 'opened' | 'config' | 'error'> | undefined;
  #fileStamp: string | undefined;
  readonly #ports = new Map<string, Ports & { folder: string; stamp?: string }>();

  constructor(config: unknown, options: object, host: Host) {
    this.#config = config;
    this.#options = options;
    this.#host = host;
  }

  /** It throws only when the file has never been valid. `force` reads the file even if its time is unchanged. */
  async scan(force: boolean): Promise<Snapshot> {
    const stamp =
      typeof this.#config === 'string' ? await stampOf(fullAddress(this.#config, workingFolder())) : undefined;
    if (!this.#file || force || stamp !== this.#fileStamp) this.#file = await this.#read();
    this.#fileStamp = stamp;
    const { opened, config, error } = this.#file;
    const bases = config.model_config_list.map((model) => model.config.base_path);
    const libraries = (config.custom_node_library_config_list ?? []).map((library) => library.base_path.trim());
    const versions = await Promise.all(resolveAll(bases, opened.base).map((base) => stampVersions(resolve(base))));
    const stamps = new Map(versions.flat());
    for (const file of resolveAll(libraries, opened.base)) stamps.set(file, await stampOf(file));
    return { ...this.#file, stamps, digest: JSON.stringify([opened.configText, error?.message, [...stamps]]) };
  }

  translate({ opened, stamps }: Snapshot, without: Unavailable[]): Promise<Translation> {
    // Forget removed versions, so that one that is restored is read again.
    for (const [key, { folder, stamp }] of this.#ports)
      if (stamp !== undefined && !stamps.has(folder)) this.#ports.delete(key);
    return translateAll(opened, {
      without,
      spell: (path) => fullAddress(path, opened.base),
      remember: async (model, read) => {
        const [key, folder] = [JSON.stringify(model), dirname(String(model.source))];
        const stamp = stamps.get(folder);
        const known = this.#ports.get(key);
        if (known && known.stamp === stamp) return known;
        try {
          const { inputs, outputs } = await read();
          this.#ports.set(key, { inputs, outputs, folder, stamp });
          return { inputs, outputs };
        } catch (thrown) {
          if (!known) throw thrown;
          this.#host.notice(
            `A model's files have changed, and its workers keep the old ones. ${(thrown as Error).message}`,
          );
          return known;
        }
      },
    });
  }

  /** The state of a model's files when they were last read. */
  stampOf(model: ModelConfig): string | undefined {
    return this.#ports.get(JSON.stringify(model))?.stamp;
  }

  async #read(): Promise<Pick<Snapshot, 'opened' | 'config' | 'error'>> {
    try {
      const request = { config: this.#config, base: workingFolder(), modules: [], options: this.#options };
      const opened = await openConfig(request, this.#host.platform);
      return { opened, config: readOvmsConfig(opened.document) };
    } catch (thrown) {
      if (!this.#file) throw thrown;
      return { ...this.#file, error: thrown as Error };
    }
  }
}
