import type { Backend } from '@inferloom/compiler/backend';
import type { LoadReference } from '@inferloom/compiler/program/reference';
import type { GpuArtifact } from '@inferloom/compiler/webgpu/artifact';
import { gpuBackend } from '@inferloom/compiler/webgpu/backend';
import { mapValues, type RowFilter, type Session, sizeOf, storageOf, type Tensors, toMemory } from '@inferloom/core';
import { checkedEngine } from '@inferloom/engines/checked-engine';
import type { Engine } from '@inferloom/engines/engine';
import type { GpuTransport, Slots } from '@inferloom/engines/onnx/capture';
import type { OnnxRuntime } from '@inferloom/engines/onnx/engine';
import { probe } from '@inferloom/engines/onnx/probe';
import { GpuContext } from '@inferloom/gpu/context';
import { openDevice } from '@inferloom/gpu/device';
import { GpuErrors } from '@inferloom/gpu/errors';
import { readPassingRows } from '@inferloom/gpu/filter-rows';
import type { Notice } from '@inferloom/runtime/protocol';
import type { Gpu } from '@inferloom/runtime/service/devices';
import { GpuImages, writePlanes } from '@inferloom/vision/gpu/images';
import type * as Ort from 'onnxruntime-web';

export const startBackend = async (adapter: GPUAdapter, loadReference: LoadReference): Promise<Backend<GpuArtifact>> =>
  gpuBackend(await openDevice(adapter), loadReference);

/** ONNX Runtime makes a device of its own, so images go to that of the first session that can read them there. */
export async function openGpu(sessions: Session[]): Promise<Gpu> {
  const device = (await sessions.find(({ takesImages }) => takesImages)?.device?.()) as GPUDevice | undefined;
  if (device) GpuErrors.of(device).hasImages = true;
  return { uploaderFor: (resources) => device && new GpuImages(GpuContext.of(device), resources) };
}

export { checkedEngine };

/**
 * ONNX Runtime makes its device with its first session, and destroys it with its last. A trivial one stays open, so that
 * the device is watched before any model's weights go to it.
 */
export async function checkedOnnx(engine: Engine): Promise<Engine> {
  const checked = checkedEngine(engine);
  const open: Engine['open'] = async (runnable) => ({ ...(await checked.open(runnable)), dispose: async () => {} });
  await probe({ open }, 'webgpu', 'Choose the backend "auto" or "wasm".');
  return checked;
}

/** Joins our buffers to ONNX Runtime's, on the device that it made. */
export function gpuTransport(ort: OnnxRuntime): GpuTransport {
  const device = async (): Promise<GPUDevice> => (await ort.env.webgpu.device) as GPUDevice;
  return {
    device,
    watch(work) {
      const notify = (isBusy: boolean): void => self.postMessage({ notice: 'gpu', isBusy } satisfies Notice);
      const heartbeat = setInterval(notify, 1000, true);
      notify(true);
      return work().finally(() => {
        clearInterval(heartbeat);
        notify(false);
      });
    },
    async feed(tensor) {
      const stored = storageOf(tensor, 'images');
      const context = GpuContext.of(await device());
      const buffer = stored?.recipe && writePlanes(context, stored.images, stored.recipe);
      if (!buffer) return undefined;
      context.submit();
      const fed = ort.Tensor.fromGpuBuffer(buffer, { dataType: 'float32', dims: tensor.shape });
      return { tensor: fed, release: () => context.release([buffer]) };
    },
    hasFloat16: async () => (await device()).features.has('shader-f16'),
    gather: async (work) => GpuContext.of(await device()).gather(work),
    allocate: async (inputs) => allocate(ort, GpuContext.of(await device()), inputs),
    async fetch(results, filters) {
      const context = GpuContext.of(await device());
      const filtered = new Set(filters.flatMap(({ outputs }) => outputs));
      const whole = Object.keys(results).filter((name) => !filtered.has(name));
      const read = await Promise.all([
        ...filters.map((filter) => readFiltered(context, results, filter)),
        ...whole.map(async (name) => {
          const tensor = results[name] as Ort.Tensor;
          // An output with no elements has no buffer.
          const bytes =
            tensor.size > 0 ? await context.read(tensor.gpuBuffer as GPUBuffer, tensor.size * 4) : new ArrayBuffer(0);
          return [[name, new Float32Array(bytes)] as const];
        }),
      ]);
      const entries = read
        .flat()
        .map(([name, data]) => [name, { type: 'float32', shape: [...(results[name] as Ort.Tensor).dims], data }]);
      return Object.fromEntries(entries) as Tensors;
    },
  };
}

function allocate(ort: OnnxRuntime, context: GpuContext, like: Tensors): Slots {
  const inputs = mapValues(like, ({ shape }) =>
    ort.Tensor.fromGpuBuffer(context.acquire(sizeOf(shape) * 4), { dataType: 'float32', dims: shape }),
  );
  return {
    inputs,
    async write(given) {
      for (const [name, tensor] of Object.entries(given)) {
        const [buffer, stored] = [inputs[name]?.gpuBuffer as GPUBuffer, storageOf(tensor, 'images')];
        if (stored?.recipe && writePlanes(context, stored.images, stored.recipe, buffer)) continue;
        await toMemory(tensor);
        context.device.queue.writeBuffer(buffer, 0, tensor.data as Float32Array<ArrayBuffer>);
      }
    },
    release: () => context.release(Object.values(inputs).map(({ gpuBuffer }) => gpuBuffer as GPUBuffer)),
  };
}

async function readFiltered(
  context: GpuContext,
  results: Record<string, Ort.Tensor>,
  { outputs, factors, least }: RowFilter,
): Promise<(readonly [string, Float32Array])[]> {
  const tensors = outputs.map((name) => results[name] as Ort.Tensor);
  const rows = (tensors[0] as Ort.Tensor).size / (tensors[0]?.dims.at(-1) ?? 1);
  const joined = context.acquire(4 * tensors.reduce((sum, { size }) => sum + size, 0));
  let end = 0;
  const parts = tensors.map(({ gpuBuffer, size }, index) => {
    context.encoder.copyBufferToBuffer(gpuBuffer as GPUBuffer, 0, joined, 4 * end, 4 * size);
    end += size;
    return { offset: end - size, width: size / rows, isFactor: factors.includes(outputs[index] as string) };
  });
  const found = await readPassingRows(context, joined, parts, rows, least).finally(() => context.release([joined]));
  return found.map((data, index) => [outputs[index] as string, data]);
}
