import { faces } from './node_modules/inferloom/dist/web/faces.js';
import { createPipeline } from './node_modules/inferloom/dist/web/index.js';

const [input, output] = [document.querySelector('input'), document.querySelector('output')];
const show = (text) => output.replaceChildren(String(text));
const worker = () => new Worker(new URL('./steps.js', import.meta.url), { type: 'module' });

async function start() {
  const [finder, meter] = await Promise.all([createPipeline(faces()), createPipeline('light.yaml', { worker })]);
  async function describe(image) {
    const [found, { brightness }] = await Promise.all([finder.run({ image }), meter.run({ image })]);
    return `Faces: ${found.faces.length}. Brightness: ${brightness}. Threads: ${finder.backend.threads}.`;
  }
  input.onchange = () => describe(input.files[0]).then(show, show);
  input.disabled = false;
}

start().catch(show);
