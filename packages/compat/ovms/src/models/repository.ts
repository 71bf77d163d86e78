import { getOrInsert, type KeyPath } from '@inferloom/core';
import { namer } from '@inferloom/core/config/names';
import type { Context } from '../context';
import type { ModelEntry } from '../schema';
import { findVersions, type VersionFolder } from './folders';
import { readSettings, type Settings } from './settings';
import { type ModelVersion, readVersion } from './version';

interface Listed {
  entry: ModelEntry;
  at: KeyPath;
  /** The name of its highest version in a native config. */
  key: string;
  settings?: Settings;
  folders?: Promise<VersionFolder[]>;
}

/** The config's models. Each folder and file is looked at once, and only if something asks for it. */
export class Repository {
  readonly #context: Context;
  readonly #keyFor = namer();
  readonly #models = new Map<string, Listed>();
  readonly #versions = new Map<VersionFolder, Promise<ModelVersion>>();

  constructor(context: Context) {
    this.#context = context;
    for (const [index, { config: entry }] of context.config.model_config_list.entries()) {
      const at = ['model_config_list', index, 'config'];
      if (!this.#models.has(entry.name)) this.#models.set(entry.name, { entry, at, key: this.#keyFor(entry.name) });
      else context.notice([...at, 'name'], 'An earlier model has this name.', 'This one is left out.');
    }
  }

  get names(): string[] {
    return [...this.#models.keys()];
  }

  pathOf(name: string): KeyPath {
    return this.#listed(name).at;
  }

  /** Lowest version first. */
  async foldersOf(name: string): Promise<VersionFolder[]> {
    const listed = this.#listed(name);
    listed.settings ??= readSettings(listed.entry, listed.at, this.#context);
    listed.folders ??= findVersions(listed.settings, listed.key, this.#context);
    return listed.folders;
  }

  /** `pipeline` is the servable that needs it, under whose name a mirror has it. */
  async read(name: string, folder: VersionFolder, pipeline: string): Promise<ModelVersion> {
    const folders = await this.foldersOf(name);
    const { key, settings } = this.#listed(name) as Required<Listed>;
    return getOrInsert(this.#versions, folder, () => {
      const model = folder === folders.at(-1) ? key : this.#keyFor(`${key}_v${folder.version}`);
      return readVersion(folder, settings, { model, pipeline }, this.#context);
    });
  }

  #listed(name: string): Listed {
    return this.#models.get(name) as Listed;
  }
}
