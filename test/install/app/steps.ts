import { defineStep, serveSteps } from 'inferloom/worker';

export const countItems = defineStep({
  name: 'list.count',
  inputs: { items: 'json[]' },
  outputs: { count: 'number' },
  run: ({ items }): { count: number } => ({ count: items.length }),
});

serveSteps([countItems]);
