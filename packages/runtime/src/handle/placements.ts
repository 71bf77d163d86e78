import type { Placement } from '../api';
import type { PlacementNotice } from '../protocol';
import type { Connection } from './connection';

/**
 * Where each step's inputs go. A pipeline's two workers each connect to the server, and the latest notice from either
 * is shown, except that a step counts as on the server while either has a request in flight.
 */
export class Placements {
  readonly #steps = new Map<string, { shown: Placement; sending: Map<Connection, Placement> }>();
  readonly #onMove: (placement: Placement) => void;

  constructor(onMove: (placement: Placement) => void) {
    this.#onMove = onMove;
  }

  get all(): Placement[] {
    return [...this.#steps.values()].map(({ shown }) => shown);
  }

  note({ placement, isSending }: PlacementNotice, worker: Connection): void {
    const { shown: before = placement, sending = new Map() } = this.#steps.get(placement.step) ?? {};
    for (const each of sending.keys()) if (each === worker || !each.isOpen) sending.delete(each);
    if (isSending) sending.set(worker, placement);
    const [shown = placement] = sending.values();
    this.#steps.set(placement.step, { shown, sending });
    if (before.on !== shown.on) this.#onMove(shown);
  }
}
