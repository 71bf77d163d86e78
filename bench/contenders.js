// The libraries behind one interface. These run in the page.
const PEERS = '/bench/node_modules/@vladmandic';
const TFJS_WASM = '/node_modules/@tensorflow/tfjs-backend-wasm/dist/';

/** What each library's page imports. The clock of a start-up begins after this. */
export const IMPORTS = {
  inferloom: () => Promise.all(['index', 'faces', 'gallery'].map((name) => import(`/dist/web/${name}.js`))),
  human: () => import(`${PEERS}/human/dist/human.esm.js`),
  faceApi: () => import(`${PEERS}/face-api/dist/face-api.esm.js`),
};

async function inferloom({ detector, embedder, threads, backend, compile, track, isPlain }) {
  const [{ createPipeline }, { faces }, { nameFaces, openGallery }] = await IMPORTS.inferloom();
  // onnxruntime-web has no relaxed SIMD to switch off.
  const worker =
    isPlain && compile !== false ? () => new Worker('/bench/plain-worker.js', { type: 'module' }) : undefined;
  const pipeline = await createPipeline(faces({ detector, embedder, track }), { backend, threads, compile, worker });
  let gallery;
  return {
    threads: pipeline.backend.threads,
    dispose: () => pipeline.dispose(),
    async run(image) {
      let timings;
      const outputs = await pipeline.run({ image }, { onTimings: (given) => (timings = given) });
      const modelMs = Object.values(timings.models).reduce((sum, { ms }) => sum + ms, 0);
      return { faces: outputs.faces.length, modelMs, timings };
    },
    async enrol(image) {
      if (!track) return;
      gallery = await openGallery('bench');
      for (const [index, face] of (await pipeline.run({ image })).faces.entries())
        await gallery.enrol(`person ${index}`, face, { force: true });
    },
    async *stream(source, options = { everyFrame: true }) {
      for await (const result of nameFaces(pipeline.stream(source, options), gallery)) {
        yield { named: result.faces.filter(({ match }) => match).length };
      }
    },
  };
}

/** A peer, from a function that gives a picture's embeddings and one that counts those that it can name. */
function peer(threads, embed, countNamed) {
  let known;
  return {
    threads,
    run: async (image) => ({ faces: (await embed(image)).length }),
    async enrol(image) {
      known = await embed(image);
    },
    async *stream(frames) {
      for (const frame of frames) yield { named: countNamed(await embed(frame), known) };
    },
  };
}

async function startWasm(tf, threads) {
  tf.setWasmPaths(TFJS_WASM);
  tf.setThreadsCount(threads);
  await tf.setBackend('wasm');
  return tf.getThreadsCount();
}

/**
 * Everything that a recognition does not need is off. `skips` is what may reuse an earlier frame's
 * result: 'nothing', 'embeddings', or 'both' those and detections.
 */
async function human({ mesh, threads, skips = 'nothing' }) {
  const { Human } = await IMPORTS.human();
  const off = { enabled: false };
  const fresh = { skipFrames: 0, skipTime: 0 };
  const library = new Human({
    backend: 'wasm',
    wasmPath: TFJS_WASM,
    modelBasePath: `${PEERS}/human/models/`,
    cacheModels: false,
    warmup: 'none',
    filter: off,
    // At its default, a moving picture counts as changed and nothing is skipped. This is its best case.
    cacheSensitivity: skips === 'nothing' ? 0 : 100,
    face: {
      detector: { maxDetected: 3, ...(skips !== 'both' && fresh) },
      mesh: { enabled: mesh },
      description: { enabled: true, ...(skips === 'nothing' && fresh) },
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
  return peer(
    library.tf.getThreadsCount(),
    async (image) =>
      (await library.detect(image)).face.map(({ embedding }) => embedding).filter((embedding) => embedding?.length),
    (found, known) => found.filter((embedding) => library.match.find(embedding, known).similarity > 0.5).length,
  );
}

async function faceApi({ tiny, threads }) {
  const api = await IMPORTS.faceApi();
  const started = await startWasm(api.tf, threads);
  const { tinyFaceDetector, ssdMobilenetv1, faceLandmark68Net, faceRecognitionNet } = api.nets;
  const nets = [tiny ? tinyFaceDetector : ssdMobilenetv1, faceLandmark68Net, faceRecognitionNet];
  await Promise.all(nets.map((net) => net.load(`${PEERS}/face-api/model`)));
  const options = tiny ? new api.TinyFaceDetectorOptions() : new api.SsdMobilenetv1Options();
  return peer(
    started,
    async (image) =>
      (await api.detectAllFaces(image, options).withFaceLandmarks().withFaceDescriptors()).map(
        ({ descriptor }) => descriptor,
      ),
    (found, known) =>
      found.filter((descriptor) => new api.FaceMatcher(known).findBestMatch(descriptor).label !== 'unknown').length,
  );
}

export const CONTENDERS = { inferloom, human, faceApi };
