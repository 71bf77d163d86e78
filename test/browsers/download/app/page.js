import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

window.countFaces = async (models) => {
  const pipeline = await createPipeline(faces(), { models });
  return (await pipeline.run({ image: '/fixtures/group.jpg' })).faces.length;
};

window.embedText = async (models) => {
  // Imported here, so that it does not count towards the faces' download.
  const { embedText } = await import('inferloom/text');
  const pipeline = await createPipeline(embedText(), { models });
  return (await pipeline.run({ text: 'One sentence.' })).embedding.length;
};
