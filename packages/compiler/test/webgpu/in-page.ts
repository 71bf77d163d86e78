// Bundled for chromium.spec.ts, which calls these.
import { GpuContext } from '../../../gpu/src/context';
import { openDevice } from '../../../gpu/src/device';
import { loadReference } from '../../src/program/reference';
import { schedule } from '../../src/schedule/schedule';
import { gpuBackend } from '../../src/webgpu/backend';
import { fromPlain } from './plain';

const contexts = [];
let session: unknown;

async function contextFor(isPlain) {
  const adapter = await navigator.gpu.requestAdapter();
  return isPlain ? GpuContext.of(await adapter.requestDevice()) : openDevice(adapter);
}

export async function open({ model, form, isPlain }) {
  contexts[Number(isPlain)] ??= await contextFor(isPlain);
  const backend = gpuBackend(contexts[Number(isPlain)], loadReference, { form, copyCost: 0 });
  session = await (await backend.emit(await schedule(fromPlain(model)))).load();
}

export const run = ({ feeds, wanted }) => session.run(feeds, wanted);
export const dispose = () => session.dispose();
