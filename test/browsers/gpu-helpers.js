export const watchedWorker = () =>
  new Worker('/test/conformance/page-worker.js', { type: 'module', name: 'watched-gpu' });

/** Gives the watched worker's counts since they were last asked for. */
export function askGpu(command = 'counts') {
  const channel = new BroadcastChannel('gpu');
  channel.postMessage(command);
  return new Promise((resolve) => channel.addEventListener('message', ({ data }) => resolve(data))).finally(() =>
    channel.close(),
  );
}

/** The mean of each colour, by a model on the GPU. */
export function meansOf(source) {
  return {
    inputs: { image: 'image' },
    models: { net: source },
    steps: {
      pixels: { use: 'image.toTensor', with: { model: 'net', scale: 1 }, in: { image: 'image' } },
      net: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } },
    },
    outputs: { means: 'net.means' },
  };
}

/** Runs the pipeline until no model is on trial for the GPU, and gives the outputs of one more run. */
export async function runTrials(pipeline, inputs, mostRuns = Infinity) {
  const isOnTrial = ({ reason }) => reason.includes('if that proves faster');
  for (let runs = 0; runs < mostRuns && Object.values(pipeline.backend.models).some(isOnTrial); runs++) {
    await pipeline.run(inputs);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return pipeline.run(inputs);
}
