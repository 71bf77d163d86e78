import type { Config, ConfigDocument, Fields, KeyPath, ModelConfig, NodeConfig } from '@inferloom/core';
import { namer, plainName } from '@inferloom/core/config/names';
import type { Diagnostics } from './diagnostics';
import type { Found, KonduitHost, TranslateOptions } from './types';

/** Adds the native steps of one Konduit step. */
export interface Writer {
  /** Returns the step's native name, which starts with the Konduit step's number and label. */
  add(node: NodeConfig, part?: string): string;
  /** Returns the model's native name. With no path, a fault has been reported. */
  addModel(path: string | undefined, at: KeyPath, settings?: Partial<ModelConfig>, stem?: string): Promise<string>;
}

/** Builds a native config. */
export class Builder {
  readonly diagnostics: Diagnostics;
  readonly host: KonduitHost;
  readonly options: TranslateOptions;
  readonly modules: string[] = [];
  readonly #steps: Record<string, NodeConfig> = {};
  readonly #models: Record<string, ModelConfig> = {};
  readonly #origins = new Map<string, KeyPath>();
  readonly #nameStep = namer();
  readonly #nameModel = namer();
  #count = 0;

  constructor(diagnostics: Diagnostics, host: KonduitHost, options: TranslateOptions) {
    this.diagnostics = diagnostics;
    this.host = host;
    this.options = options;
  }

  writerFor(label: string, origin: KeyPath): Writer {
    const prefix = `${++this.#count}-${plainName(label)}`;
    return {
      add: (node, part) => {
        const name = this.#nameStep(part ? `${prefix}-${part}` : prefix);
        this.#steps[name] = node;
        this.#origins.set(name, origin);
        return name;
      },
      addModel: async (path, at, settings, stem = 'model') => {
        const name = this.#nameModel(stem);
        if (path === undefined) return name;
        const skipsLookup = /^(hf|https?):/i.test(path) || this.options.replaced?.includes(name);
        const found = skipsLookup ? undefined : await this.find(path, at);
        this.#models[name] = { source: found && !this.options.keepPaths ? found.address : path, ...settings };
        return name;
      },
    };
  }

  /** A file that the config needs. It may be on another machine, so in a draft a missing one is only a notice. */
  async find(path: string, at: KeyPath): Promise<Found> {
    const found = await this.host.find(path);
    if (found.tried.length === 0) return found;
    const reason = `There is nothing at ${found.tried.join(' or ')}.`;
    const remedy = "A relative path starts from the working folder, or from the config's.";
    if (this.options.draft) this.diagnostics.notice(at, reason, remedy);
    else this.diagnostics.add(at, reason, remedy);
    return found;
  }

  /** Puts the steps between those that read a request and write a response. */
  finish(
    source: ConfigDocument,
    {
      inputs,
      first,
      last,
      outputs,
    }: { inputs: Fields; first: NodeConfig; last: NodeConfig; outputs: Config['outputs'] },
  ): { config: Config; document: ConfigDocument } {
    this.diagnostics.throwIfAny();
    const config: Config = withoutUndefined({
      modules: this.modules.length > 0 ? this.modules : undefined,
      inputs,
      models: Object.keys(this.#models).length > 0 ? this.#models : undefined,
      steps: { [REQUEST]: first, ...this.#steps, [RESPONSE]: last },
      outputs,
    });
    const positionOf = ([, name]: KeyPath) => {
      const origin = this.#origins.get(String(name));
      return origin && source.positionOf?.(origin);
    };
    return { config, document: { value: config, file: source.file, positionOf } };
  }
}

export const REQUEST = 'from-request';
export const RESPONSE = 'to-response';

const withoutUndefined = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** A group that makes a tensor of each image of a list. `wires` are those of `konduit.resize`. */
export function tensorsOf(
  list: string,
  wires: { image: string; box?: string },
  { size, ...format }: { size?: number[]; colour: string },
): NodeConfig {
  const resized = { use: 'konduit.resize', with: { size, grey: format.colour === 'grey' || undefined }, in: wires };
  const pixels = { use: 'image.toTensor', with: format, in: { image: size ? 'resized.image' : wires.image } };
  return forEach(list, size ? { resized, pixels } : { pixels }, { tensor: 'pixels.tensor' });
}

/** A group that runs some steps for each item of a list. */
export function forEach(list: string, steps: Record<string, NodeConfig>, outputs: Record<string, string>): NodeConfig {
  return { forEach: list, steps, outputs };
}
