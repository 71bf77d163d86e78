import type { Span } from '../../run/spans';
import type { Stage } from '../artifact';
import { CALL_WORDS, type Linked, type Placed, writeCall } from '../call';
import { BLOCK, type StoredMap } from '../layers';

export type PlaceOf = (map: StoredMap) => Placed;

export interface PlanContext {
  tasks: TaskList;
  /** Of the output. An operand of one item has no step from one image to the next. */
  batch: number;
  threads: number;
  isCareful: boolean;
  placeOf: PlaceOf;
}

/** Collects calls into tasks, and tasks into phases. A phase starts when every task before it is done. */
export class TaskList {
  #calls = new Int32Array(256 * CALL_WORDS);
  #end = 0;
  readonly #tasks: { start: number; after: number }[] = [];
  #after = 0;
  /** The scratch memory that a thread needs. */
  scratchBytes = 0;

  get length(): number {
    return this.#tasks.length;
  }

  startPhase(): void {
    this.#after = this.#tasks.length;
  }

  startTask(scratchBytes = 0): void {
    this.#tasks.push({ start: this.#end, after: this.#after });
    this.scratchBytes = Math.max(this.scratchBytes, scratchBytes);
  }

  call(kernel: Linked, share: Span, input: Placed, output: Placed, other = output, blocks: Span = share): void {
    if (this.#end === this.#calls.length) {
      const full = this.#calls;
      this.#calls = new Int32Array(full.length * 2);
      this.#calls.set(full);
    }
    writeCall(this.#calls, this.#end, kernel, share, blocks, [input, other, output]);
    this.#end += CALL_WORDS;
  }

  /** A stage's kernels, over a share of its output. */
  callStage(
    { layer, kernels }: Stage,
    share: Span,
    placeOf: PlaceOf,
    blocks: Span = [0, layer.output.lanes / BLOCK],
  ): void {
    const other = layer.other && placeOf(layer.other);
    kernels.forEach((kernel, part) => {
      const input = layer.rest?.[part - 1] ?? layer.input;
      this.call(kernel, share, placeOf(input), placeOf(layer.output), other, blocks);
    });
  }

  /** A task that clears the border of a stage's output, if it has one. */
  clearBorder({ layer, border }: Stage, output: Placed, batch: number): void {
    if (!border) return;
    this.startTask();
    const rows: Span = [-layer.output.border, output.height + layer.output.border];
    for (let image = 0; image < batch; image++)
      this.call(border, rows, output, { ...output, at: output.at + image * output.image });
  }

  /** For each task, and once more to end the last: where its calls start, and the tasks that it waits for. Then the calls. */
  toWords(): Int32Array {
    const tableWords = (this.#tasks.length + 1) * 2;
    const words = new Int32Array(tableWords + this.#end);
    for (const [index, { start, after }] of this.#tasks.entries()) words.set([tableWords + start, after], index * 2);
    words[tableWords - 2] = words.length;
    words.set(this.#calls.subarray(0, this.#end), tableWords);
    return words;
  }
}
