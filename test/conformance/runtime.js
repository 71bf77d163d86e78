import { expect } from 'chai';
import { createPipeline, InferloomError } from 'inferloom';
import { faces } from 'inferloom/faces';
import { rejectionOf } from './helpers.js';

/** What a case is given: the public API on one backend, and the fixtures. Its pipelines end with it. */
export async function withRuntime({ origin, backend, worker }, work) {
  const url = (name) => `${origin}/fixtures/${name}`;
  const reference = await (await fetch(url('reference.json'))).json();
  const created = [];
  const create = async (config, options) => {
    const pipeline = await createPipeline(config, { backend, ...options });
    created.push(pipeline);
    return pipeline;
  };
  try {
    return await work({
      backend,
      origin,
      reference,
      url,
      create,
      worker,
      createFaces: (detector = reference.models.detector, options = {}, preset = {}) =>
        create(faces(preset), {
          models: { detector: url(detector), embedder: url(reference.models.embedder) },
          ...options,
        }),
      bytes: async (name) => new Uint8Array(await (await fetch(url(name))).arrayBuffer()),
      /** A new address for a fixture, which gives these answers in turn. */
      scripted: (answers, name) => `${origin}/scripted/${crypto.randomUUID()}/${answers}/${name}`,
      /** Expects our error, with this code and a remedy, and a message that has each of the parts. */
      async expectError(promise, code, ...parts) {
        const error = await rejectionOf(promise);
        expect(error, error.stack).to.be.instanceOf(InferloomError);
        expect(error.code, error.message).to.equal(code);
        expect(error.remedy).not.to.equal('');
        for (const part of parts) expect(error.message).to.contain(part);
        return error;
      },
    });
  } finally {
    await Promise.all(created.map((pipeline) => pipeline.dispose()));
  }
}
