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

/** A core, or a gigabyte of memory, stands for this much model: both bound what runs at a useful speed. */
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

/** The least of a few times stands for a side, since a first run or a busy moment is slow. */
const TIMES_KEPT = 3;
/** The other side must be this much faster to take over. */
const MARGIN = 0.8;
const RETRIAL_MS = 30_000;

/** Times both sides, keeps to the faster, and gives the slower another try now and then. */
export class Race {
  readonly #times: Record<Side, number[]> = { local: [], server: [] };
  #leader: Side = 'local';
  #triedAt = 0;

  record(side: Side, msAnItem: number): void {
    this.#times[side] = [...this.#times[side], msAnItem].slice(-TIMES_KEPT);
  }

  /** The side for the next run, and where the step stands. They differ while a side is being timed. */
  next(now: number): { side: Side; standing: Choice } {
    const untimed = (['local', 'server'] as const).find((side) => this.#times[side].length < TIMES_KEPT - 1);
    if (untimed) {
      this.#triedAt = now;
      return {
        side: untimed,
        standing: { on: 'local', reason: 'The model suits this device. Both sides are being timed.' },
      };
    }
    const [local, server] = [Math.min(...this.#times.local), Math.min(...this.#times.server)];
    if (server < local * MARGIN) this.#leader = 'server';
    if (local < server * MARGIN) this.#leader = 'local';
    const reason = `An item takes ${local.toFixed(1)} ms here, and ${server.toFixed(1)} ms on the server with the network.`;
    const standing = { on: this.#leader, reason };
    if (now - this.#triedAt < RETRIAL_MS) return { side: this.#leader, standing };
    this.#triedAt = now;
    return { side: this.#leader === 'local' ? 'server' : 'local', standing };
  }
}
