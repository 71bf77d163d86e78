// The yardstick: a hand-written WGSL product of two square matrices. It shares nothing with the compiler's kernels.
import type { Image } from '../../../packages/core/src';
import type { Host } from '../work';
import { type Runner, timed } from './runner';

/** Several products go in one submission, so that reading back counts for little. */
export const [SIDE, REPEATS] = [1024, 16];

/** It is multiplied by itself. */
const matrixOf = ({ data }: Image) => new Float32Array(SIDE * SIDE).map((_, i) => (data[i] as number) / 255 - 0.4);

/** Only the first row is compared. */
export async function productOnCpu(): Promise<Runner> {
  return (frame) => async () => {
    const a = matrixOf(frame);
    const dot = (column: number) =>
      a.subarray(0, SIDE).reduce((sum, x, k) => sum + x * (a[k * SIDE + column] as number), 0);
    return { outputs: { row: Array.from({ length: SIDE }, (_, column) => dot(column)) }, ms: 0 };
  };
}

/** A thread keeps `tile` × `tile` sums in registers. */
function shaderFor(tile: number): string {
  const lines = (count: number, line: (index: number) => string) =>
    Array.from({ length: count }, (_, i) => line(i)).join('\n');
  const eachSum = (line: (y: number, x: number) => string) => lines(tile, (y) => lines(tile / 4, (x) => line(y, x)));
  return /* wgsl */ `
    @group(0) @binding(0) var<storage, read> a: array<vec4f>;
    @group(0) @binding(1) var<storage, read_write> c: array<vec4f>;
    const N = ${SIDE / 4}u;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
      let row = id.y * ${tile};
      let column = id.x * ${tile / 4};
      ${eachSum((y, x) => `var s${y}_${x} = vec4f();`)}
      for (var k = 0u; k < N; k++) {
        ${lines(4, (lane) => lines(tile / 4, (x) => `let b${lane}_${x} = a[(4 * k + ${lane}) * N + column + ${x}];`))}
        ${lines(tile, (y) => `let a${y} = a[(row + ${y}) * N + k];`)}
        ${eachSum((y, x) => lines(4, (lane) => `s${y}_${x} += a${y}[${lane}] * b${lane}_${x};`))}
      }
      ${eachSum((y, x) => `c[(row + ${y}) * N + column + ${x}] = s${y}_${x};`)}
    }`;
}

export async function productOnGpu(host: Host, tile: number): Promise<Runner> {
  const adapter = await host.requestAdapter();
  const device = await adapter.requestDevice();
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const module = device.createShaderModule({ code: shaderFor(tile) });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const matrix = () => device.createBuffer({ size: 4 * SIDE * SIDE, usage: STORAGE | COPY_SRC | COPY_DST });
  const [result, row] = [matrix(), device.createBuffer({ size: 4 * SIDE, usage: MAP_READ | COPY_DST })];
  return (frame) => {
    const operand = matrix();
    device.queue.writeBuffer(operand, 0, matrixOf(frame));
    const entries = [operand, result].map((buffer, binding) => ({ binding, resource: { buffer } }));
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    return () =>
      timed(async () => {
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        // A software adapter is only checked.
        for (let left = adapter.info.isFallbackAdapter ? 1 : REPEATS; left > 0; left--)
          pass.dispatchWorkgroups(SIDE / tile / 8, SIDE / tile / 8);
        pass.end();
        encoder.copyBufferToBuffer(result, 0, row, 0, 4 * SIDE);
        device.queue.submit([encoder.finish()]);
        await row.mapAsync(GPUMapMode.READ);
        const values = new Float32Array(row.getMappedRange().slice(0));
        row.unmap();
        return { row: values };
      });
  };
}
