import type { Shader } from '@inferloom/core';

export const WORKGROUP_SIDE = 8;

/** The numbers that every shader gets before its own. */
export const HEADER_LENGTH = 4;

/** Pixels are RGBA words, as on the CPU, and all arithmetic is in whole numbers, so both give the same bytes. */
export function toWgsl({ body, source = 'var<storage, read> source: array<u32>', results = 'u32' }: Shader): string {
  return /* wgsl */ `
    @group(0) @binding(0) var<storage, read> parameters: array<i32>;
    @group(0) @binding(1) ${source};
    @group(0) @binding(2) var<storage, read_write> results: array<${results}>;

    fn number(index: i32) -> i32 { return parameters[${HEADER_LENGTH} + index]; }
    fn unpack(pixel: u32) -> vec3i { return vec3i((vec3u(pixel) >> vec3u(0, 8, 16)) & vec3u(255)); }
    fn pack(colour: vec3i) -> u32 { return dot(vec3u(colour), vec3u(1, 0x100, 0x10000)) | 0xff000000u; }

    @compute @workgroup_size(${WORKGROUP_SIDE}, ${WORKGROUP_SIDE})
    fn main(@builtin(global_invocation_id) id: vec3u) {
      let x = i32(id.x);
      let y = i32(id.y);
      let width = parameters[0];
      let columns = parameters[2];
      let rows = parameters[3];
      if (x >= width || y >= parameters[1]) { return; }
      let at = y * width + x;
      ${body}
    }`;
}
