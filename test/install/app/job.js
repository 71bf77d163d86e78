import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

/** The same code for a page and for Node. */
export async function job({ image, models, config, worker }) {
  const pipeline = await createPipeline(faces(), { models });
  const { faces: found } = await pipeline.run({ image });
  const counter = await createPipeline(config, { worker, models: { detector: models.detector } });
  const { count } = await counter.run({ image });
  await Promise.all([pipeline.dispose(), counter.dispose()]);
  const { name, reason } = pipeline.backend;
  return JSON.stringify({
    faces: found.length,
    length: found[0].embedding.length,
    counted: count,
    backend: name,
    reason,
  });
}
