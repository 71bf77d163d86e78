import { createPipeline } from 'inferloom';
import { embedText } from 'inferloom/text';

window.embedText = async (models) => {
  const pipeline = await createPipeline(embedText(), { models });
  return (await pipeline.run({ text: 'One sentence.' })).embedding.length;
};
