import { defineStep, serveSteps } from 'inferloom/worker';

serveSteps([
  defineStep({
    name: 'own.wholeImage',
    inputs: { image: 'image' },
    outputs: { boxes: [{ x: 'number', y: 'number', width: 'number', height: 'number' }] },
    run: ({ image: { width, height } }) => ({ boxes: [{ x: 0, y: 0, width, height }] }),
  }),
]);
