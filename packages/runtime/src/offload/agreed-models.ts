import {
  InferloomError,
  type LoadedModel,
  type ModelInfo,
  modelsRunBy,
  offloadedOf,
  type Plan,
  stepsOf,
} from '@inferloom/core';
import type { OwnModels } from '../service/own-models';
import type { Acceptance } from './protocol';

type ServerModel = Acceptance['models'][number];

/** A model up to this size is cheap to download, so it is compared by hash. */
const SMALL_BYTES = 1_000_000;

/** Checks that this device and the server use the same models, since results from different ones cannot be compared. */
export class AgreedModels {
  readonly #plan: Plan;
  readonly #own: OwnModels;
  readonly #serverModels = new Map<string, ServerModel>();
  /** What each model is known to be, from the config, the server or a download. It holds for the pipeline's life. */
  readonly #hashes = new Map<string, string[]>();
  readonly #unproven = new Set<string>();
  /** Those that a step may run here while the server is available. */
  readonly #runHere: string[];

  constructor(plan: Plan, own: OwnModels) {
    this.#plan = plan;
    this.#own = own;
    const away = new Set(stepsOf({ nodes: offloadedOf(plan).filter(({ runOn }) => runOn === 'server') }));
    this.#runHere = modelsRunBy(stepsOf(plan).filter((step) => !away.has(step)));
    for (const [name, { sha256 }] of Object.entries(plan.models))
      this.#hashes.set(name, sha256 ? [sha256.toLowerCase()] : []);
  }

  infoOf(name: string): ServerModel | undefined {
    return this.#serverModels.get(name);
  }

  hashesOf(name: string): string[] {
    return this.#hashes.get(name) ?? [];
  }

  /** Whether it matches the server's will be known only when it is loaded here. */
  isUnproven(name: string): boolean {
    return this.#unproven.has(name);
  }

  /** Refuses a model that was loaded here and is not the server's. */
  async adopt({ name, fingerprint }: LoadedModel): Promise<void> {
    if (!fingerprint) return;
    const info = this.#serverModels.get(name);
    if (info) await this.#compare(name, fingerprint.hashes, info);
    this.#hashes.set(name, fingerprint.hashes);
  }

  /** Records the server's model as this one. Throws if they differ, or if that cannot be ruled out. */
  async accept(name: string, theirs: ServerModel): Promise<void> {
    if (this.#serverModels.has(name)) return;
    const { hashes } = theirs.fingerprint;
    if (this.hashesOf(name).length < hashes.length) await this.#prove(name, theirs);
    const labels = (await this.#own.labelsOf(name)) ?? theirs.labels;
    this.#compareLabels(name, labels, theirs.labels);
    // It may have been loaded here since the offer was made.
    const known = this.hashesOf(name);
    if (known.some((hash, index) => hash !== hashes[index])) await this.#compare(name, known, theirs);
    this.#serverModels.set(name, { ...theirs, name, labels });
    this.#hashes.set(name, hashes);
  }

  async #prove(name: string, theirs: ServerModel): Promise<void> {
    const { hashes, bytes } = theirs.fingerprint;
    // A mirror need not hold what is left to the server.
    const listed = await this.#own.listedHashesOf(name).catch(() => undefined);
    // A mirror may list more files than the model reads.
    if (listed?.[0] === hashes[0] && hashes.every((hash) => listed?.includes(hash))) return;
    if (listed) return this.#compare(name, listed, theirs);

    const { address, info } = await this.#own.sourceOf(name);
    const both = `It is ${address} here, with no hash, and ${fileOf(theirs)} on the server, with the SHA-256 ${hashes[0]}.`;
    const remedy = 'Give it "sha256", with the hash of the file that you mean.';
    const where = { model: name };
    if (info.origin) {
      const isSmall = bytes <= SMALL_BYTES;
      if (this.hashesOf(name).length > 0 || info.origin === theirs.source?.origin) return;
      if (!isSmall && this.#runHere.includes(name)) return void this.#unproven.add(name);
      const reason = `${both} Only downloading it would tell whether they are the same.`;
      if (!isSmall) throw new InferloomError('server-mismatch', { reason, remedy, where });
    }
    const ours = await this.#own.readHashesOf(name, hashes.length > 1).catch((thrown) => {
      // A file that is not on this machine is only a name for the server's.
      if (thrown?.code === 'file-error') return undefined;
      if (!(thrown instanceof InferloomError)) throw thrown;
      const reason = `${both} They could not be compared: ${thrown.reason}`;
      throw new InferloomError(thrown.code, { reason, remedy, where, cause: thrown });
    });
    if (ours) await this.#compare(name, ours, theirs);
  }

  async #compare(name: string, ours: string[], theirs: ServerModel): Promise<void> {
    const [here, there] = [ours.join(', '), theirs.fingerprint.hashes.join(', ')];
    if (here === there) return;
    const { address } = await this.#own.sourceOf(name);
    throw new InferloomError('server-mismatch', {
      reason: `It is ${address} here, and ${fileOf(theirs)} on the server. Its files have the SHA-256 ${here} here, and ${there} on the server.`,
      remedy: 'Give both the same model.',
      where: { model: name },
    });
  }

  /** A step that gives labels would give the server's there, and this config's after a fall back. */
  #compareLabels(name: string, ours: ModelInfo['labels'], theirs: ModelInfo['labels']): void {
    const labeller = stepsOf({ nodes: offloadedOf(this.#plan) }).find(
      ({ models, step, options }) =>
        !(options as { labels?: unknown }).labels &&
        Object.values(models).includes(name) &&
        /"labels?\??":/.test(JSON.stringify(step.outputs)),
    );
    const [here, there] = [ours, theirs].map((labels) => JSON.stringify(labels) ?? 'not set');
    if (!labeller || here === there) return;
    throw new InferloomError('server-mismatch', {
      reason: `Its labels are ${here?.slice(0, 100)} here, and ${there?.slice(0, 100)} on the server.`,
      remedy: 'Give both the same labels, or keep this step on the device.',
      where: { step: labeller.where.step, model: name },
    });
  }
}

const fileOf = ({ source, name }: ServerModel): string => source?.file ?? `"${name}"`;
