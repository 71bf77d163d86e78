// node main.cjs PHOTO
const { createPipeline } = require('inferloom');
const { faces } = require('inferloom/faces');

async function main(image) {
  const finder = await createPipeline(faces());
  const meter = await createPipeline('light.yaml', { worker: require.resolve('./steps.js') });
  const [found, { brightness }] = await Promise.all([finder.run({ image }), meter.run({ image })]);
  console.log(`Faces: ${found.faces.length}. Brightness: ${brightness}. Backend: ${finder.backend.name}.`);
  await Promise.all([finder.dispose(), meter.dispose()]);
}

main(process.argv[2]);
