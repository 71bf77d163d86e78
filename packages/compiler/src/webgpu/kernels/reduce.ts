// Reductions by a whole workgroup. Each thread takes every 64th element, and the threads then combine what they have.

import { type LayerOf, pixelsIn, quadsIn } from '../layers';
import { epilogue } from './epilogue';
import { type KernelBody, THREADS } from './kernel';
import type { Writer } from './writer';

/** What a kernel that calls `across_add` or `across_max` needs. */
export const reducing = (usesSubgroups: boolean): Partial<KernelBody> => ({ scratch: THREADS + 8, usesSubgroups });

const OPERATIONS = {
  add: { builtIn: 'subgroupAdd', none: 'vec4f()', join: (to: string, x: string) => `${to} += ${x};` },
  max: { builtIn: 'subgroupMax', none: 'vec4f(LOWEST)', join: (to: string, x: string) => `${to} = max(${to}, ${x});` },
};

/** Every thread gets the result. WGSL does not say which threads form a subgroup, so neither form assumes it. */
export function reductions(usesSubgroups: boolean): string {
  const functions = Object.entries(OPERATIONS).map(([name, { builtIn, none, join }]) => {
    const inSubgroups = /* wgsl */ `
      scratch[local] = select(${none}, ${builtIn}(value), subgroup.x == 0);
      workgroupBarrier();
      for (var i = subgroup.x; i < ${THREADS}; i += subgroup.y) { ${join('result', 'scratch[i]')} }
      workgroupBarrier();
      return ${builtIn}(result);`;
    const inEights = /* wgsl */ `
      scratch[local] = value;
      workgroupBarrier();
      if (local < 8) {
        for (var i = 0; i < 8; i++) { ${join('result', 'scratch[8 * i + local]')} }
        scratch[${THREADS} + local] = result;
      }
      workgroupBarrier();
      result = ${none};
      for (var i = 0; i < 8; i++) { ${join('result', `scratch[${THREADS} + i]`)} }
      return result;`;
    const body = usesSubgroups ? inSubgroups : inEights;
    return `fn across_${name}(value: vec4f, local: i32) -> vec4f { var result = ${none}; ${body} }`;
  });
  // The thread's place in its subgroup, and the size of that.
  return `${usesSubgroups ? 'var<private> subgroup: vec2i;' : ''}\n${functions.join('\n')}`;
}

/** A float stops growing once it is far larger than what is added to it, so a thread sums runs of this many pixels. */
const RUN = 256 * THREADS;

/** A workgroup for each quad of the output. If that has several rows, each covers a share, and their mean is the whole mean. */
export function globalPool(writer: Writer, layer: LayerOf<'pool'>, usesSubgroups: boolean): KernelBody {
  const { input, output, reduce } = layer;
  const value = writer.read(input)('vec3i(at.x, pixel / size.z, pixel % size.z)', 'quad');
  const { none, join } = OPERATIONS[reduce === 'max' ? 'max' : 'add'];
  const [shares] = output.size;
  const result = reduce === 'max' ? 'across_max(whole, local)' : `across_add(whole, local) * ${shares} / f32(pixels)`;
  return {
    ...reducing(usesSubgroups),
    workgroups: ({ extentOf }) => pixelsIn(extentOf(output)) * quadsIn(output.channels),
    main: /* wgsl */ `
      let size = ${writer.sizeOf(input)};
      let pixels = size.y * size.z;
      let at = vec3i(group / size.w / ${shares}, group / size.w % ${shares}, 0);
      let quad = group % size.w;
      var whole = ${none};
      for (var first = 0; first < pixels; first += ${shares * RUN}) {
        var part = ${none};
        for (var pixel = first + at.y * ${THREADS} + local; pixel < min(pixels, first + ${shares * RUN}); pixel += ${shares * THREADS}) {
          ${join('part', value)}
        }
        ${join('whole', 'part')}
      }
      let result = ${result};
      if (local == 0) { ${writer.element(output)('at', 'quad')} = ${epilogue(writer, layer)('result', 'at', 'quad')}; }`,
  };
}

/** A workgroup for each pixel of the output. */
export function range(writer: Writer, { input, output }: LayerOf<'range'>, usesSubgroups: boolean): KernelBody {
  const [shares] = output.size;
  return {
    ...reducing(usesSubgroups),
    workgroups: ({ extentOf }) => pixelsIn(extentOf(output)),
    main: /* wgsl */ `
      let size = ${writer.sizeOf(input)};
      let at = vec3i(group / ${shares}, group % ${shares}, 0);
      let length = size.y * size.z * size.w;
      let first = ${shares > 1 ? `at.x * length + at.y * ${THREADS}` : '0'};
      let end = ${shares > 1 ? '(at.x + 1)' : 'size.x'} * length;
      var below = vec4f();
      var above = vec4f();
      for (var index = first + local; index < end; index += ${shares * THREADS}) {
        let value = ${writer.read(input)('positionOf(index / size.w, size)', '(index % size.w)')};
        below = max(below, -value);
        above = max(above, value);
      }
      let both = across_max(vec4f(largest(below), largest(above), 0, 0), local);
      if (local == 0) { ${writer.element(output)('at', '0')} = vec4f(-both.x, both.y, 0, 0); }`,
  };
}
