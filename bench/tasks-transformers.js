/** A pipeline of transformers.js, on a repository that `fromHub` has copied. */
export async function openTransformers(task, repository, { transformers: files, dtype, threads, backend }) {
  const { env, pipeline } = await import(files.library);
  Object.assign(env, { allowRemoteModels: false, allowLocalModels: true, localModelPath: files.models });
  const { wasm } = env.backends.onnx;
  wasm.numThreads = threads;
  // The builds are those that it chose, but they come from here and not from a CDN.
  const local = ([kind, url]) => [kind, new URL(files.runtime + url.split('/').at(-1), location.href).href];
  wasm.wasmPaths = Object.fromEntries(Object.entries(wasm.wasmPaths).map(local));
  return pipeline(task, repository, { dtype, device: backend });
}
