// Each takes a canvas and gives how many faces it found and embedded. These run in the page.
const PEERS = '/bench/node_modules/@vladmandic';
const TFJS_WASM = '/node_modules/@tensorflow/tfjs-backend-wasm/dist/';

async function inferloom({ detector, embedder, threads, backend }) {
  const [{ createPipeline }, { faces }] = await Promise.all([
    import('/dist/web/index.js'),
    import('/dist/web/faces.js'),
  ]);
  const pipeline = await createPipeline(faces({ detector, embedder }), { backend, threads });
  return {
    threads: pipeline.backend.threads,
    async run(image) {
      let timings;
      const outputs = await pipeline.run({ image }, { onTimings: (given) => (timings = given) });
      const modelMs = Object.values(timings.models).reduce((sum, { ms }) => sum + ms, 0);
      return { faces: outputs.faces.length, modelMs, timings };
    },
  };
}

async function startWasm(tf, threads) {
  tf.setWasmPaths(TFJS_WASM);
  tf.setThreadsCount(threads);
  await tf.setBackend('wasm');
  return tf.getThreadsCount();
}

/** Everything that a recognition does not need is off, and so is the reuse of earlier frames' results. */
async function human({ mesh, threads }) {
  const { Human } = await import(`${PEERS}/human/dist/human.esm.js`);
  const off = { enabled: false };
  const fresh = { skipFrames: 0, skipTime: 0 };
  const library = new Human({
    backend: 'wasm',
    wasmPath: TFJS_WASM,
    modelBasePath: `${PEERS}/human/models/`,
    cacheSensitivity: 0,
    cacheModels: false,
    warmup: 'none',
    filter: off,
    face: {
      detector: { maxDetected: 10, ...fresh },
      mesh: { enabled: mesh },
      description: { enabled: true, ...fresh },
      iris: off,
      emotion: off,
    },
    body: off,
    hand: off,
    object: off,
    gesture: off,
  });
  library.tf.setThreadsCount(threads);
  await library.load();
  return {
    threads: library.tf.getThreadsCount(),
    run: async (image) => ({
      faces: (await library.detect(image)).face.filter(({ embedding }) => embedding?.length).length,
    }),
  };
}

async function faceApi({ tiny, threads }) {
  const api = await import(`${PEERS}/face-api/dist/face-api.esm.js`);
  const started = await startWasm(api.tf, threads);
  const { tinyFaceDetector, ssdMobilenetv1, faceLandmark68Net, faceRecognitionNet } = api.nets;
  for (const net of [tiny ? tinyFaceDetector : ssdMobilenetv1, faceLandmark68Net, faceRecognitionNet])
    await net.load(`${PEERS}/face-api/model`);
  const options = tiny ? new api.TinyFaceDetectorOptions() : new api.SsdMobilenetv1Options();
  return {
    threads: started,
    run: async (image) => ({
      faces: (await api.detectAllFaces(image, options).withFaceLandmarks().withFaceDescriptors()).length,
    }),
  };
}

export const CONTENDERS = { inferloom, human, faceApi };
