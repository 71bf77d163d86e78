import type { Config, KeyPath, ModelConfig, NodeConfig } from '@inferloom/core';
import { namer, plainName } from '@inferloom/core/config/names';
import type { ConfigSource } from '@inferloom/runtime/service/dialect';
import { Diagnostics } from './diagnostics';
import { type Found, filesOf } from './files';
import { type InputsAndOutputs, wrapSteps } from './inputs-outputs';
import type { TranslateOptions, Translation } from './types';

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
  readonly files: ReturnType<typeof filesOf>;
  readonly modules: string[] = [];
  readonly #source: ConfigSource;
  readonly #options: TranslateOptions;
  readonly #steps: Record<string, NodeConfig> = {};
  readonly #models: Record<string, ModelConfig> = {};
  readonly #origins = new Map<string, KeyPath>();
  readonly #nameStep = namer();
  readonly #nameModel = namer();
  #count = 0;

  constructor(source: ConfigSource, options: TranslateOptions = {}) {
    this.diagnostics = new Diagnostics(source.document);
    this.files = filesOf(source);
    this.#source = source;
    this.#options = options;
  }

  /** The caller has another source for this model, so its file need not be there. */
  isReplaced(model: string): boolean {
    return Object.hasOwn(this.#source.swaps, model);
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
        const skipsLookup = /^(hf|https?):/i.test(path) || this.isReplaced(name);
        const found = skipsLookup ? undefined : await this.find(path, at);
        this.#models[name] = { source: found && !this.#options.keepPaths ? found.address : path, ...settings };
        return name;
      },
    };
  }

  /** A file that the config needs. It may be on another machine, so in a draft a missing one is only a notice. */
  async find(path: string, at: KeyPath): Promise<Found> {
    const found = await this.files.find(path);
    if (found.tried.length === 0) return found;
    const reason = `There is nothing at ${found.tried.join(' or ')}.`;
    const remedy = "A relative path starts from the working folder, or from the config's.";
    if (this.#options.draft) this.diagnostics.notice(at, reason, remedy);
    else this.diagnostics.add(at, reason, remedy);
    return found;
  }

  finish(ends: InputsAndOutputs): Pick<Translation, 'config' | 'document' | 'notices' | 'baseOf'> {
    this.diagnostics.throwIfAny();
    const source = this.#source.document;
    const { inputs, steps, outputs } = wrapSteps(this.#steps, ends, this.#options.served);
    const modules = nonEmpty(this.modules);
    const models = Object.keys(this.#models).length > 0 ? this.#models : undefined;
    // Drops the keys that are undefined.
    const config: Config = JSON.parse(JSON.stringify({ modules, inputs, models, steps, outputs }));
    const positionOf = ([, name]: KeyPath) => {
      const origin = this.#origins.get(String(name));
      return origin && source.positionOf?.(origin);
    };
    const document = { value: config, file: source.file, positionOf };
    return { config, document, notices: this.diagnostics.notices, baseOf: this.files.baseOf };
  }
}

export const nonEmpty = <T>(list: T[] | undefined): T[] | undefined => (list?.length ? list : undefined);

/** A group that makes a tensor of each image of a list. `wires` are those of `konduit.resize`. */
export function tensorsOf(
  list: string,
  wires: { image: string; box?: string },
  { size, ...format }: { size?: number[]; colour: string },
): NodeConfig {
  const resized = { use: 'konduit.resize', with: { size, grey: format.colour === 'grey' || undefined }, in: wires };
  const pixels = { use: 'image.toTensor', with: format, in: { image: size ? 'resized.image' : wires.image } };
  return { forEach: list, steps: size ? { resized, pixels } : { pixels }, outputs: { tensor: 'pixels.tensor' } };
}
