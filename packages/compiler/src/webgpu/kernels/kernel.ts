// A kernel computes one stored map. Kernels that do not depend on one another share a shader, and so a dispatch.

import type { FeatureMap } from '../../program/buffers';
import { type GpuLayer, pixelsIn, quadsIn } from '../layers';
import type { Layout, Parameter, Reader, Writer } from './writer';

/** In every workgroup, so that any kernels can share a dispatch. It fills a wave of every maker's. */
export const THREADS = 64;

export interface KernelBody {
  /** WGSL that has the index of its workgroup as `group`, and of its thread in that as `local`. */
  main: string;
  workgroups(layout: Layout): number;
  /** The quads of workgroup memory that it needs in `scratch`, and in `halves`. */
  scratch?: number;
  halves?: number;
  usesFloat16?: boolean;
  usesSubgroups?: boolean;
}

export interface Kernel extends Omit<KernelBody, 'main'> {
  layer: GpuLayer;
  code: string;
  parameters: Parameter[];
  reads: Set<FeatureMap>;
}

/** For a layer whose every quad can be computed alone: a thread each. */
export function eachQuad(writer: Writer, { output }: GpuLayer, value: Reader): KernelBody {
  return {
    workgroups: ({ extentOf }) => Math.ceil((pixelsIn(extentOf(output)) * quadsIn(output.channels)) / THREADS),
    main: /* wgsl */ `
      let size = ${writer.sizeOf(output)};
      let index = group * ${THREADS} + local;
      let at = positionOf(index / size.w, size);
      let quad = index % size.w;
      if (at.x < size.x) { ${writer.element(output)('at', 'quad')} = ${value('at', 'quad')}; }`,
  };
}
