import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { embedText } from 'inferloom/text';

window.countFaces = async (models) => {
  const pipeline = await createPipeline(faces(), { models });
  return (await pipeline.run({ image: '/fixtures/group.jpg' })).faces.length;
};

window.embedText = async (models) => {
  const pipeline = await createPipeline(embedText(), { models });
  return (await pipeline.run({ text: 'One sentence.' })).embedding.length;
};
