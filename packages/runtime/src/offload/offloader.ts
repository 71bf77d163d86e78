import {
  type Captured,
  InferloomError,
  type LoadedModel,
  type LocalPart,
  type ModelInfo,
  type Offload,
  type PartResult,
  type Plan,
  type PlanNode,
  signatureOf,
  toCpu,
} from '@inferloom/core';
import { toJson } from '@inferloom/core/values/json';
import { decodeValue, encodeValue, WIRE_TYPE } from '@inferloom/core/values/wire';
import type { Placement } from '../api';
import { untilAborted } from '../until-aborted';
import { type Choice, findTooLarge, Race, type Side, thisDevice } from './auto';
import type { Acceptance, Offer } from './protocol';
import { isOutage, post } from './request';
import type { ServerSettings } from './settings';

/** After an outage, the wait before the server is asked again doubles between these. */
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [500, 10_000];

/** Runs a pipeline's offloaded parts on the server, or here when that is faster or the server is gone. */
export class Offloader implements Offload {
  readonly parts: ReadonlySet<PlanNode>;
  readonly #plan: Plan;
  readonly #server: ServerSettings;
  readonly #onPlacement: (placement: Placement) => void;
  readonly #accepted = new Map<PlanNode, Acceptance>();
  readonly #told = new Map<string, ModelInfo>();
  /** What each model is known to be, from the config, the server or a download. It holds for the pipeline's life. */
  readonly #hashes = new Map<string, string[]>();
  readonly #races = new Map<PlanNode, Race>();
  #greeting: Promise<void> | undefined;
  #outage: { reason: string; waitMs: number; askAt: number } | undefined;

  constructor(plan: Plan, parts: PlanNode[], server: ServerSettings, onPlacement: (placement: Placement) => void) {
    this.parts = new Set(parts);
    this.#plan = plan;
    this.#server = server;
    this.#onPlacement = onPlacement;
    for (const [name, { sha256 }] of Object.entries(plan.models))
      this.#hashes.set(name, sha256 ? [sha256.toLowerCase()] : []);
  }

  /** Agrees the parts with the server, and gives those that start on this device. */
  async start(): Promise<PlanNode[]> {
    await this.#greet().catch((thrown) => {
      if (!isOutage(thrown) || ![...this.parts].every((node) => this.#mayRunHere(node))) throw thrown;
    });
    return [...this.parts].filter((node) => this.#choose(node) === 'local');
  }

  infoOf(model: string): ModelInfo | undefined {
    return this.#told.get(model);
  }

  /** Refuses a model that was loaded here and is not the server's, since their results would not compare. */
  adopt({ name, fingerprint }: LoadedModel): void {
    if (!fingerprint) return;
    const known = this.#hashes.get(name) ?? [];
    if (known.every((hash, index) => fingerprint.hashes[index] === hash))
      return void this.#hashes.set(name, fingerprint.hashes);
    throw new InferloomError('server-mismatch', {
      reason: `Its files have the SHA-256 ${fingerprint.hashes.join(', ')} here, and ${known.join(', ')} on the server.`,
      remedy: 'Give both the same model.',
      where: { model: name },
    });
  }

  async run(node: PlanNode, captured: Captured[], signal: AbortSignal, here: LocalPart): Promise<PartResult> {
    const timed = async (side: Side, work: () => Promise<PartResult>): Promise<PartResult> => {
      const start = performance.now();
      const result = await work();
      this.#races.get(node)?.record(side, (performance.now() - start) / captured.length);
      return result;
    };
    if (this.#choose(node) === 'server') {
      try {
        return await timed('server', () => this.#send(node, captured, signal));
      } catch (thrown) {
        if (!isOutage(thrown) || !this.#mayRunHere(node)) throw thrown;
        if (!this.#outage) this.#noteOutage(thrown);
        this.#choose(node);
      }
    }
    await untilAborted(here.load(), signal);
    return timed('local', here.run);
  }

  #mayRunHere(node: PlanNode): boolean {
    return node.runOn === 'auto' || this.#server.fallback === 'local';
  }

  #choose(node: PlanNode): Side {
    const report = (standing: Choice): Side => {
      this.#onPlacement({ step: node.where.step, ...standing });
      return standing.on;
    };
    if (this.#outage && this.#mayRunHere(node)) {
      // No run waits to find out whether the server is back.
      if (performance.now() >= this.#outage.askAt) this.#greet().catch(() => {});
      return report({ on: 'local', reason: this.#outage.reason });
    }
    if (node.runOn === 'server') return report({ on: 'server', reason: 'It was asked for.' });
    const bytes = this.#accepted.get(node)?.models.reduce((sum, { fingerprint }) => sum + fingerprint.bytes, 0) ?? 0;
    const tooLarge = findTooLarge(bytes, thisDevice());
    if (tooLarge) return report({ on: 'server', reason: tooLarge });
    const race = this.#races.get(node) ?? new Race();
    this.#races.set(node, race);
    const { side, standing } = race.next(performance.now());
    report(standing);
    return side;
  }

  #noteOutage({ reason }: InferloomError): void {
    const waitMs = this.#outage ? Math.min(this.#outage.waitMs * 2, LONGEST_WAIT_MS) : FIRST_WAIT_MS;
    // Pages that lost the server together should not all come back together.
    this.#outage = { reason, waitMs, askAt: performance.now() + waitMs * (0.5 + Math.random()) };
  }

  #greet(): Promise<void> {
    this.#greeting ??= this.#offer()
      .then(
        () => {
          this.#outage = undefined;
        },
        (thrown) => {
          // Any other refusal is for the next run to report.
          if (isOutage(thrown)) this.#noteOutage(thrown);
          else this.#outage = undefined;
          throw thrown;
        },
      )
      .finally(() => {
        this.#greeting = undefined;
      });
    return this.#greeting;
  }

  async #offer(): Promise<void> {
    const nodes = [...this.parts];
    const parts = nodes.map((node) => {
      const signature = signatureOf(node);
      return {
        ...signature,
        step: node.where.step,
        hashes: signature.models.map((name) => this.#hashes.get(name) ?? []),
      };
    });
    const offer: Offer = { pipeline: this.#plan.name, parts };
    this.#accepted.clear();
    const answer = await post(this.#server, 'offload', 'application/json', toJson(offer));
    for (const [index, acceptance] of (JSON.parse(new TextDecoder().decode(answer)).parts as Acceptance[]).entries()) {
      this.#accepted.set(nodes[index] as PlanNode, acceptance);
      for (const [place, model] of acceptance.models.entries()) {
        const name = parts[index]?.models[place] as string;
        const { labels } = this.#plan.models[name] ?? {};
        this.#told.set(name, { ...model, name, ...(Array.isArray(labels) && { labels }) });
        this.#hashes.set(name, model.fingerprint.hashes);
      }
    }
  }

  async #send(node: PlanNode, captured: Captured[], signal: AbortSignal): Promise<PartResult> {
    await toCpu(captured);
    const body = encodeValue(captured);
    const send = async (mustGreet: boolean): Promise<Uint8Array> => {
      if (mustGreet) await untilAborted(this.#greet(), signal);
      return post(this.#server, `offload/${this.#accepted.get(node)?.id}`, WIRE_TYPE, body, signal);
    };
    const answer = await send(!this.#accepted.has(node)).catch((thrown) => {
      // The server has another config now. A new offer is accepted, or is told what differs.
      if (thrown instanceof InferloomError && thrown.code === 'server-mismatch') return send(true);
      throw thrown;
    });
    const { rows, dropped, timings } = decodeValue(answer) as PartResult;
    const network = { requests: 1, sentBytes: body.length, receivedBytes: answer.length };
    // The server names them from the part down, since the part may have another name there.
    const steps = Object.entries(timings.steps).map(([inner, timing]) => [node.where.step + inner, timing]);
    return { rows, dropped, timings: { steps: Object.fromEntries(steps), models: {}, network } };
  }
}
