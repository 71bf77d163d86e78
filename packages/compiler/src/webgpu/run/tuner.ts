// Finds the form that is fastest on this device. Once a shape has recurred, real runs take each form in turn, and are
// timed. So a first result waits for none of it.

import { type Form, STYLES } from '../plan/tilings';

/** A shape is tuned only after this many runs, which time the first form. */
const FIRST_RUNS = 6;
/** The runs of each other form. The first is slow, and the best counts. */
const RUNS = 4;
/** A form must take less than this share of the best time, so that noise does not decide. float16 must gain more. */
const MARGIN = { full: 0.95, half: 0.9 };
/** Tuning ends once the slower forms have cost this much in all. */
const BUDGET_MS = 500;

const styles = Object.keys(STYLES) as Form['style'][];
export const FIRST_FORM: Form = { style: styles[0] as Form['style'], isHalf: false };

export class Tuner {
  /** The fastest so far. */
  best = FIRST_FORM;
  /** The form to run next, or `undefined` once `best` is final. */
  next: Form | undefined = FIRST_FORM;
  readonly #hasFloat16: boolean;
  #bestMs = Infinity;
  #lostMs = 0;
  #times: number[] = [];

  constructor(hasFloat16: boolean) {
    this.#hasFloat16 = hasFloat16;
  }

  /** The time of a run in the form `next`. It is infinite if that form failed, or gave other results. */
  record(ms: number): void {
    const form = this.next as Form;
    const own = Math.min(ms, ...this.#times);
    this.#times.push(ms);
    if (Number.isFinite(ms)) this.#lostMs += Math.max(0, ms - this.#bestMs);
    const isSpent = this.#lostMs > BUDGET_MS;
    if (ms < Infinity && !isSpent && this.#times.length < (form === FIRST_FORM ? FIRST_RUNS : RUNS)) return;

    if (ms < Infinity && own < this.#bestMs * MARGIN[form.isHalf ? 'half' : 'full'])
      [this.best, this.#bestMs] = [form, own];
    const style = styles[styles.indexOf(form.style) + 1];
    const half = this.#hasFloat16 ? { ...this.best, isHalf: true } : undefined;
    this.next = form.isHalf || isSpent ? undefined : style ? { style, isHalf: false } : half;
    this.#times = [];
  }
}
