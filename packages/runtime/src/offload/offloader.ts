import type {
  Captured,
  LocalPart,
  ModelInfo,
  Offload,
  PartResult,
  Plan,
  PlanNode,
  PlannedModel,
} from '@inferloom/core';
import { InferloomError, needsServer, signatureOf, toJson, toMemory } from '@inferloom/core';
import { decodeValue, encodeValue, WIRE_TYPE } from '@inferloom/core/values/wire';
import type { PlacementNotice } from '../protocol';
import type { OwnModels } from '../service/own-models';
import { untilAborted } from '../until-aborted';
import { AgreedModels } from './agreed-models';
import { type Choice, findTooLarge, Latencies, type Side, thisDevice } from './auto';
import { Outage } from './outage';
import type { Acceptance, Offer } from './protocol';
import { isOutage, post } from './request';
import type { ServerSettings } from './settings';
import { readingOf } from './source';

/** Runs a pipeline's offloaded parts on the server, or here when that is faster or the server is gone. */
export class Offloader implements Offload {
  readonly parts: ReadonlySet<PlanNode>;
  readonly models: AgreedModels;
  readonly #plan: Plan;
  readonly #server: ServerSettings;
  readonly #notify: (notice: PlacementNotice) => void;
  readonly #ids = new Map<PlanNode, string>();
  /** The requests in flight, each with the reason why it went to the server. */
  readonly #sending = new Set<{ node: PlanNode; choice: Choice }>();
  readonly #latencies: ReadonlyMap<PlanNode, Latencies>;
  readonly #outage = new Outage();
  #pendingHandshake: Promise<void> | undefined;

  constructor(
    plan: Plan,
    parts: PlanNode[],
    server: ServerSettings,
    own: OwnModels,
    notify: (notice: PlacementNotice) => void,
  ) {
    this.parts = new Set(parts);
    this.models = new AgreedModels(plan, own);
    this.#plan = plan;
    this.#server = server;
    this.#notify = notify;
    this.#latencies = new Map(parts.map((node) => [node, new Latencies()]));
  }

  /** Offers the parts to the server, and gives those that start on this device. */
  async start(): Promise<PlanNode[]> {
    await this.#handshake().catch((thrown) => {
      if (!isOutage(thrown) || ![...this.parts].every((node) => this.#mayRunHere(node))) throw thrown;
    });
    return [...this.parts].filter((node) => this.#report(node).on === 'local');
  }

  infoOf(model: string): ModelInfo | undefined {
    return this.models.infoOf(model);
  }

  async run(node: PlanNode, captured: Captured[], ofRun: AbortSignal, here: LocalPart): Promise<PartResult> {
    // Node prints a warning when more than ten parts listen to one signal.
    const signal = AbortSignal.any([ofRun]);
    const timed = async (side: Side, work: () => Promise<PartResult>): Promise<PartResult> => {
      const start = performance.now();
      const result = await work();
      this.#latencies.get(node)?.record(side, (performance.now() - start) / captured.length);
      return result;
    };
    const choice = this.#choose(node);
    if (choice.on === 'server') {
      const request = { node, choice };
      this.#sending.add(request);
      this.#report(node);
      try {
        const result = await timed('server', () => this.#send(node, captured, signal));
        this.#outage.resetBackoff();
        return result;
      } catch (thrown) {
        if (!isOutage(thrown) || !this.#mayRunHere(node)) throw thrown;
        // Concurrent runs that fail together count as one outage.
        if (!this.#outage.reason) this.#outage.note(thrown.reason, performance.now());
      } finally {
        this.#sending.delete(request);
        this.#report(node);
      }
    } else this.#report(node, choice);
    try {
      await untilAborted(here.load(), signal);
      return await timed('local', here.run);
    } finally {
      this.#report(node);
    }
  }

  #mayRunHere(node: PlanNode): boolean {
    return (node.runOn === 'auto' || this.#server.fallback === 'local') && !needsServer(node);
  }

  /** Where a part must run, when timing does not decide it. */
  #findForced(node: PlanNode): Choice | undefined {
    const { reason } = this.#outage;
    if (reason && this.#mayRunHere(node)) return { on: 'local', reason };
    if (node.runOn === 'server') return { on: 'server', reason: 'It was asked for.' };
    const { models } = signatureOf(node);
    if (models.some((name) => this.models.isUnproven(name))) return undefined;
    const sizes = models.map((name) => this.models.infoOf(name)?.fingerprint.bytes ?? 0);
    const tooLarge = findTooLarge(
      sizes.reduce((sum, bytes) => sum + bytes, 0),
      thisDevice(),
    );
    return tooLarge ? { on: 'server', reason: tooLarge } : undefined;
  }

  /** While any request is in flight the step is on the server, wherever the next run will go. */
  #report(node: PlanNode, chosen?: Choice): Choice {
    const sending = [...this.#sending].find((request) => request.node === node)?.choice;
    const choice = sending ?? chosen ?? this.#findForced(node) ?? (this.#latencies.get(node) as Latencies).current;
    this.#notify({ placement: { step: node.where.step, ...choice }, isSending: sending !== undefined });
    return choice;
  }

  #choose(node: PlanNode): Choice {
    const now = performance.now();
    // No run waits to find out whether the server is back.
    if (this.#outage.isTimeToRetry(now)) this.#handshake().catch(() => {});
    return this.#findForced(node) ?? (this.#latencies.get(node) as Latencies).next(now);
  }

  #handshake(): Promise<void> {
    const handshake = async (): Promise<void> => {
      try {
        await this.#offer();
        this.#outage.end();
        for (const node of this.parts) this.#report(node);
      } catch (thrown) {
        // Any other refusal is for the next run to report.
        if (isOutage(thrown)) this.#outage.note(thrown.reason, performance.now());
        else this.#outage.end();
        throw thrown;
      } finally {
        this.#pendingHandshake = undefined;
      }
    };
    this.#pendingHandshake ??= handshake();
    return this.#pendingHandshake;
  }

  async #offer(): Promise<void> {
    const nodes = [...this.parts];
    const parts = nodes.map((node) => {
      const signature = signatureOf(node);
      return {
        ...signature,
        step: node.where.step,
        hashes: signature.models.map((name) => this.models.hashesOf(name)),
        readings: signature.models.map((name) => readingOf(this.#plan.models[name] as PlannedModel)),
      };
    });
    const offer: Offer = { pipeline: this.#plan.name, parts };
    this.#ids.clear();
    const answer = await post(this.#server, 'offload', 'application/json', toJson(offer));
    for (const [index, acceptance] of (JSON.parse(new TextDecoder().decode(answer)).parts as Acceptance[]).entries()) {
      for (const [place, model] of acceptance.models.entries())
        await this.models.accept(parts[index]?.models[place] as string, model);
      this.#ids.set(nodes[index] as PlanNode, acceptance.id);
    }
  }

  async #send(node: PlanNode, captured: Captured[], signal: AbortSignal): Promise<PartResult> {
    await toMemory(captured);
    const body = encodeValue(captured);
    const send = async (needsHandshake: boolean): Promise<Uint8Array> => {
      if (needsHandshake) await untilAborted(this.#handshake(), signal);
      return post(this.#server, `offload/${this.#ids.get(node)}`, WIRE_TYPE, body, signal);
    };
    const answer = await send(!this.#ids.has(node)).catch((thrown) => {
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
