import { expect } from '@playwright/test';
import { test } from '../support/in-page';

test('auto takes the adapter only if it is hardware, and says why', async ({ inPage }) => {
  const { isSoftware, backend } = await inPage(async ({ create, url }) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    const { info } = await navigator.gpu.requestAdapter();
    return {
      isSoftware: info.isFallbackAdapter,
      backend: (await create(oneModel(url('affine.onnx')), { backend: 'auto' })).backend,
    };
  });
  expect(backend).toMatchObject(
    isSoftware ? { name: 'wasm', reason: expect.stringContaining('software') } : { name: 'webgpu' },
  );
});

test('auto moves just the model that the GPU cannot run to WASM, and says why', async ({ inPage }) => {
  const { backend, outputs } = await inPage(async ({ create, url }) => {
    const run = (model, input) => ({ use: 'model.run', with: { model }, in: { input } });
    const pipeline = await create(
      {
        inputs: { x: 'tensor', wide: 'tensor' },
        models: { affine: url('affine.onnx'), layers: url('layers/model.json'), double: url('float64.onnx') },
        steps: { affine: run('affine', 'x'), layers: run('layers', 'x'), double: run('double', 'wide') },
        outputs: { affine: 'affine.y', layers: 'layers.output', double: 'double.y' },
      },
      // This worker reports its adapter as hardware.
      {
        backend: 'auto',
        worker: () => new Worker('/test/conformance/page-worker.js', { type: 'module', name: 'hardware-gpu' }),
      },
    );
    const results = await pipeline.run({ x: [[1, 2, 3]], wide: [0.1] });
    return { backend: pipeline.backend, outputs: Object.values(results).map(({ data }) => [...data]) };
  });
  expect(outputs).toEqual([[3, 5, 7], [14.5, 0], [0.2]]);
  expect(backend).toMatchObject({
    name: 'webgpu',
    models: {
      affine: { name: 'webgpu' },
      layers: { name: 'webgpu' },
      double: { name: 'wasm', reason: expect.stringMatching(/Not webgpu.*Add/) },
    },
  });
});
