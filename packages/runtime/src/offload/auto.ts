// How `runOn: auto` chooses.
import type { Placement } from '../api';

export type Side = Placement['on'];
export type Choice = Omit<Placement, 'step'>;

export interface Device {
  cores?: number;
  memoryGb?: number;
  /** The user has asked sites to use less data. */
  savesData?: boolean;
}

export function thisDevice(): Device {
  const { hardwareConcurrency, deviceMemory, connection } = (globalThis.navigator ?? {}) as {
    hardwareConcurrency?: number;
    deviceMemory?: number;
    connection?: { saveData?: boolean };
  };
  return { cores: hardwareConcurrency, memoryGb: deviceMemory, savesData: connection?.saveData };
}

/** The largest model that runs at a useful speed, for each core and for each gigabyte of memory. */
const BYTES_A_CORE = 12e6;
const BYTES_A_GB = 25e6;
const USUAL_CORES = 4;

/** Why models of this size are not worth a download on this device, if they are not. */
export function findTooLarge(bytes: number, { cores = USUAL_CORES, memoryGb, savesData }: Device): string | undefined {
  if (savesData && bytes > 0) return 'The device asks to save data, so the model is not downloaded.';
  const size = `${Math.ceil(bytes / 1e6)} MB of model is too much for a device with`;
  if (memoryGb && bytes > memoryGb * BYTES_A_GB) return `${size} ${memoryGb} GB of memory.`;
  return bytes > cores * BYTES_A_CORE ? `${size} ${cores} ${cores === 1 ? 'core' : 'cores'}.` : undefined;
}

/** Each side is judged by the fastest of its last few runs, since a first run or a busy moment is slow. */
const TIMES_KEPT = 3;
/** The other side must be this much faster to take over. */
const MARGIN = 0.8;
const RETIME_MS = 30_000;

/** Times both sides, keeps to the faster, and gives the slower another try now and then. */
export class Latencies {
  readonly #times: Record<Side, number[]> = { local: [], server: [] };
  #faster: Side = 'local';
  #triedAt = 0;

  record(side: Side, msAnItem: number): void {
    this.#times[side] = [...this.#times[side], msAnItem].slice(-TIMES_KEPT);
    if (this.#untimed()) return;
    if (this.#best('server') < this.#best('local') * MARGIN) this.#faster = 'server';
    if (this.#best('local') < this.#best('server') * MARGIN) this.#faster = 'local';
  }

  /** Where runs go, except when the slower side is timed again. */
  get current(): Choice {
    const untimed = this.#untimed();
    if (untimed) return { on: untimed, reason: 'Both sides are being timed.' };
    const [local, server] = [this.#best('local').toFixed(1), this.#best('server').toFixed(1)];
    const reason = `An item takes ${local} ms here, and ${server} ms on the server with the network.`;
    return { on: this.#faster, reason };
  }

  /** The side for the next run. */
  next(now: number): Choice {
    const untimed = this.#untimed();
    if (!untimed && now - this.#triedAt < RETIME_MS) return this.current;
    this.#triedAt = now;
    if (untimed) return this.current;
    return { on: this.#faster === 'local' ? 'server' : 'local', reason: 'The slower side is being timed again.' };
  }

  #best(side: Side): number {
    return Math.min(...this.#times[side]);
  }

  #untimed(): Side | undefined {
    return (['local', 'server'] as const).find((side) => this.#times[side].length < TIMES_KEPT - 1);
  }
}
