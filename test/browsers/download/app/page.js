import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

window.countFaces = async (models) => {
  const pipeline = await createPipeline(faces(), { models });
  return (await pipeline.run({ image: '/fixtures/group.jpg' })).faces.length;
};
