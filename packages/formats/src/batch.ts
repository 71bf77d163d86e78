import { type Dim, type Named, nodesFor, quotient } from '@inferloom/graph/build';

/** Whether the items of a batch come out in step, with no tensor that pairs one with another. */
export function keepsItemsApart(outputs: Named[], batch: Dim): boolean {
  const results = outputs.map(({ value }) => value);
  const hasBatch = (dim: Dim): boolean => quotient(dim, batch) !== undefined;
  return (
    results.every(({ shape }) => shape[0] === batch) &&
    nodesFor(results).every(({ outputs }) => outputs.every(({ shape }) => shape.filter(hasBatch).length < 2))
  );
}
