import { defineStep, serveSteps } from 'inferloom/worker';

const brightness = defineStep({
  name: 'image.brightness',
  inputs: { image: 'image' },
  outputs: { brightness: 'number' },
  run({ image: { data, width, height } }) {
    let sum = 0;
    for (let at = 0; at < data.length; at += 4) sum += data[at] + data[at + 1] + data[at + 2];
    return { brightness: Math.round(sum / (3 * width * height)) };
  },
});

serveSteps([brightness]);
