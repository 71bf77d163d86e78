import { setFlagsFromString } from 'node:v8';
import { InferloomError, type Port, reasonOf } from '@inferloom/core';
import type { Candidate } from '@inferloom/engines/choose';
import { startOnnxWeb } from '@inferloom/engines/onnx/web';
import type { Backend, EngineName } from '@inferloom/engines/opened';
import type { Runnable } from '@inferloom/formats/runnable';
import { nodeCandidates } from '@inferloom/node/worker/engines';

export interface EngineSupport {
  where: 'node' | 'page';
  engine: EngineName;
  backend: Backend;
  /** `null` where only the user's browser can tell. */
  runs: boolean | null;
  reason?: string;
}

interface Probe extends Pick<EngineSupport, 'runs' | 'reason'> {
  ports?: { inputs: Port[]; outputs: Port[] };
}

const asset = (name: string): URL => new URL(`../assets/${name}`, import.meta.url);

/** ONNX Runtime's WebGPU build has fewer operators and types than its WASM build, which can be tested without a GPU. */
async function startPageGpuBuild(): ReturnType<Candidate['start']> {
  const ort = await import(asset('ort-webgpu.js').href);
  const build = { ort, glue: asset('ort-webgpu-glue.js'), wasm: asset('ort-webgpu.wasm') };
  return { engine: await startOnnxWeb(build, 'wasm', 1), threads: 1, threadsReason: '' };
}

async function probe(start: Candidate['start'], runnable: Runnable): Promise<Probe> {
  try {
    const { inputs, outputs, dispose } = await (await start()).engine.open(runnable, {});
    await dispose();
    return { runs: true, ports: { inputs, outputs } };
  } catch (thrown) {
    const isAbsent = thrown instanceof InferloomError && thrown.code === 'backend-unavailable';
    return { runs: false, reason: isAbsent ? `${thrown.reason} ${thrown.remedy}` : reasonOf(thrown) };
  }
}

/** Opens the model on every engine of this machine. A page's WASM engines are the same code as Node's. */
export async function probeEngines(runnable: Runnable): Promise<{ engines: EngineSupport[]; ports: Probe['ports'] }> {
  // Nothing is run, and V8 would spend minutes on optimising the WebGPU build before it let the process end.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  process.env.ORT_DISABLE_TELEMETRY ??= '1';
  const candidates = nodeCandidates((work) => work())(runnable.format, { backend: 'auto', threads: 1, compile: true });
  const inNode: EngineSupport[] = [];
  let ports: Probe['ports'];
  for (const { engine, backend, start } of candidates) {
    const { ports: opened, ...result } = await probe(start, runnable);
    ports ??= opened;
    inNode.push({ where: 'node', engine, backend, ...result });
  }
  const onWasm = inNode
    .filter(({ backend }) => backend === 'wasm')
    .map((each): EngineSupport => ({ ...each, where: 'page' }));
  return { engines: [...inNode, await onPageGpu(runnable, inNode), ...onWasm], ports };
}

async function onPageGpu(runnable: Runnable, inNode: EngineSupport[]): Promise<EngineSupport> {
  const place = { where: 'page', backend: 'webgpu' } as const;
  if (runnable.format === 'tfjs')
    return { ...place, engine: 'tfjs', runs: null, reason: 'Only a browser with a GPU can tell.' };
  if (inNode.some(({ engine, runs }) => engine === 'compiled' && runs))
    return { ...place, engine: 'compiled', runs: null, reason: "It compiles. The rest depends on the browser's GPU." };
  const { runs, reason } = await probe(startPageGpuBuild, runnable);
  const maybe = { runs: null, reason: "Its build opens the model. The rest depends on the browser's GPU." };
  return { ...place, engine: 'onnxruntime-web', ...(runs ? maybe : { runs, reason }) };
}
