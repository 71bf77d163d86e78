// Visits several views of one shape together, a plane at a time.
import { type Elements, stridesOf, type View } from './view';

/** A length, and each view's stride along it. */
export interface Axis {
  length: number;
  steps: number[];
}

/** Shorter rows cost more to start than to do, so the columns are walked in their place. */
const SHORT_ROW = 8;

/** The walk as a function of each view's offset, so that it can be repeated cheaply. */
export function planWalk(
  views: View<Elements>[],
  visit: (starts: number[], rows: Axis, columns: Axis) => void,
): (starts: number[]) => void {
  const [{ shape }, strides] = [views[0] as View, views.map(stridesOf)];
  if (shape.includes(0)) return () => {};
  const axes: Axis[] = [];
  shape.forEach((length, axis) => {
    if (length === 1) return;
    const [steps, outer] = [strides.map((own) => own[axis] as number), axes.at(-1)];
    // Axes that are contiguous with one another are merged.
    const isMerged = outer?.steps.every((step, view) => step === (steps[view] as number) * length);
    axes.push({ length: isMerged ? (axes.pop() as Axis).length * length : length, steps });
  });
  const single = { length: 1, steps: views.map(() => 0) };
  const [last = single, before = single] = [axes.pop(), axes.pop()];
  const isTurned = last.length < Math.min(SHORT_ROW, before.length);
  return function walk(starts, depth = 0): void {
    const axis = axes[depth];
    if (!axis) visit(starts, isTurned ? last : before, isTurned ? before : last);
    else for (let i = 0; i < axis.length; i++) walk(startsAt(starts, axis, i), depth + 1);
  };
}

const startsAt = (starts: number[], { steps }: Axis, index: number): number[] =>
  starts.map((start, view) => start + index * (steps[view] as number));
