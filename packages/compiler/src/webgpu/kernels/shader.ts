// Joins kernels into one shader. A dispatch's parameters start with a row for each kernel: its first workgroup, its end,
// where its own parameters start, and which function it runs. A last row takes the spare workgroups.

import { CURVES } from './epilogue';
import { type Kernel, THREADS } from './kernel';
import { reductions } from './reduce';

/** The quads of parameters that a dispatch may have. Every adapter binds this much. */
export const MOST_PARAMETERS = 1024;

const COMMON = /* wgsl */ `
  @group(0) @binding(0) var<uniform> parameters: array<vec4i, ${MOST_PARAMETERS}>;
  @group(0) @binding(1) var<storage, read_write> maps: array<vec4f>;
  @group(0) @binding(2) var<storage, read> inputs: array<u32>;
  @group(0) @binding(3) var<storage, read> constants: array<vec4f>;
  // One buffer, as floats and as bytes.
  @group(0) @binding(4) var<storage, read> weights: array<vec4f>;
  @group(0) @binding(5) var<storage, read> codes: array<u32>;

  // Stands for minus infinity, which WGSL does not promise.
  const LOWEST = -0x1.fffffep127f;

  fn address(place: vec4i, at: vec3i) -> i32 { return place.w + at.x * place.x + at.y * place.y + at.z * place.z; }
  fn positionOf(pixel: i32, size: vec4i) -> vec3i {
    let row = pixel / size.z;
    return vec3i(row / size.y, row % size.y, pixel % size.z);
  }
  fn isInside(at: vec3i, size: vec4i) -> bool { return all(vec2u(at.yz) < vec2u(size.yz)); }
  fn lanesBelow(length: i32, quad: i32) -> vec4<bool> { return vec4i(0, 1, 2, 3) + 4 * quad < vec4i(length); }
  fn total(value: vec4f) -> f32 { return (value.x + value.y) + (value.z + value.w); }
  fn largest(value: vec4f) -> f32 { return max(max(value.x, value.y), max(value.z, value.w)); }
  ${CURVES}`;

/** The distinct codes of these kernels, in an order that does not depend on theirs. */
export const functionsOf = (kernels: Kernel[]): string[] => [...new Set(kernels.map(({ code }) => code))].sort();

export function shaderOf(kernels: Kernel[]): string {
  const functions = functionsOf(kernels);
  const [scratch, halves] = (['scratch', 'halves'] as const).map((name) =>
    Math.max(...kernels.map((kernel) => kernel[name] ?? 0)),
  );
  const usesSubgroups = kernels.some((kernel) => kernel.usesSubgroups);
  const subgroup = ', @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32';
  return /* wgsl */ `
    ${kernels.some((kernel) => kernel.usesFloat16) ? 'enable f16;' : ''}
    ${usesSubgroups ? 'enable subgroups;' : ''}
    ${COMMON}
    ${scratch ? `var<workgroup> scratch: array<vec4f, ${scratch}>;` : ''}
    ${halves ? `var<workgroup> halves: array<vec4h, ${halves}>;` : ''}
    ${functions.some((code) => code.includes('across_')) ? reductions(usesSubgroups) : ''}
    ${functions.map((code, index) => code.replaceAll('$', `k${index}_`)).join('\n')}

    @compute @workgroup_size(${THREADS})
    fn main(
      @builtin(workgroup_id) id: vec3u,
      @builtin(num_workgroups) count: vec3u,
      @builtin(local_invocation_index) local: u32
      ${usesSubgroups ? subgroup : ''}
    ) {
      ${usesSubgroups ? 'subgroup = vec2i(i32(lane), i32(lanes));' : ''}
      let group = i32(id.y * count.x + id.x);
      var row = 0;
      while (group >= parameters[row].y) { row++; }
      let job = parameters[row];
      switch (job.w) {
        ${functions.map((_, index) => `case ${index}: { k${index}_main(job.z, group - job.x, i32(local)); }`).join('\n')}
        default: {}
      }
    }`;
}
