// node main.mjs PHOTO
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

const image = process.argv[2];
const finder = await createPipeline(faces());
const meter = await createPipeline('light.yaml', { worker: new URL('./steps.js', import.meta.url) });
const [found, { brightness }] = await Promise.all([finder.run({ image }), meter.run({ image })]);
console.log(`Faces: ${found.faces.length}. Brightness: ${brightness}. Backend: ${finder.backend.name}.`);
await Promise.all([finder.dispose(), meter.dispose()]);
