import { createPipeline } from 'inferloom';
import { onTestFinished } from 'vitest';

/** A pipeline that ends with the test. */
export async function open(config, options = {}) {
  const pipeline = await createPipeline(config, { threads: 1, ...options });
  onTestFinished(() => pipeline.dispose());
  return pipeline;
}
