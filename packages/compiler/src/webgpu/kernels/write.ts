// Chooses the code for each kind of layer.

import type { FeatureMap } from '../../program/buffers';
import type { GpuLayer, LayerOf, MatrixLayer } from '../layers';
import { attention, product } from './attention';
import { conv } from './conv';
import { epilogue } from './epilogue';
import { eachQuad, type Kernel, type KernelBody } from './kernel';
import { copy, resize, sequence } from './moves';
import { isShort, normaliseLong, normaliseShort } from './normalise';
import { globalPool, range } from './reduce';
import { readRoot } from './roots';
import type { Tiling } from './tiles';
import { depthwise, pool } from './windows';
import { type Reader, type Sources, Writer } from './writer';

export interface Choices extends Pick<Sources, 'addConstant'> {
  /** The layer that each map comes from, if it is computed where it is read. */
  fused: Map<FeatureMap, GpuLayer>;
  tilingOf(layer: MatrixLayer): Tiling;
  /** In bytes, within its buffer. */
  addressOf(matrix: number): number;
  hasSubgroups: boolean;
}

/** Whether threads must work together on it. Any other layer is a function of a position, and can be fused into a reader. */
export const needsWorkgroup = (layer: GpuLayer): boolean =>
  layer.kind === 'pool'
    ? !layer.window
    : layer.kind === 'normalise'
      ? !isShort(layer)
      : ['conv', 'attention', 'range'].includes(layer.kind);

function quantise(writer: Writer, layer: LayerOf<'quantise'>): Reader {
  const rounded = `clamp(round(${writer.read(layer.input)('at', 'quad')} / scale), vec4f(-zero), vec4f(255 - zero))`;
  return writer.defineReader(/* wgsl */ `
    let range = ${writer.read(layer.rest?.[0] as FeatureMap)('vec3i()', '0')};
    let scale = select((range.y - range.x) / 255, 1, range.x == range.y);
    let zero = round(-range.x / scale);
    return ${epilogue(writer, layer)(`${rounded} * scale`, 'at', 'quad')};`);
}

function functionOf(writer: Writer, layer: GpuLayer): Reader {
  switch (layer.kind) {
    case 'copy':
      return copy(writer, layer);
    case 'depthwise':
      return depthwise(writer, layer);
    case 'pool':
      return pool(writer, layer, layer.window as NonNullable<typeof layer.window>);
    case 'resize':
      return resize(writer, layer);
    case 'sequence':
      return sequence(writer, layer);
    case 'normalise':
      return normaliseShort(writer, layer);
    case 'product':
      return product(writer, layer);
    case 'quantise':
      return quantise(writer, layer);
    default: {
      const [read, finish] = [writer.read(layer.input), epilogue(writer, layer)];
      return (at, quad) => finish(read(at, quad), at, quad);
    }
  }
}

function bodyOf(writer: Writer, layer: GpuLayer, { tilingOf, addressOf, hasSubgroups }: Choices): KernelBody {
  if (layer.kind === 'conv') return conv(writer, layer, tilingOf(layer), addressOf(layer.matrix));
  if (layer.kind === 'attention') return attention(writer, layer);
  if (layer.kind === 'range') return range(writer, layer, hasSubgroups);
  if (layer.kind === 'pool' && needsWorkgroup(layer)) return globalPool(writer, layer, hasSubgroups);
  if (layer.kind === 'normalise' && needsWorkgroup(layer)) return normaliseLong(writer, layer, hasSubgroups);
  return eachQuad(writer, layer, functionOf(writer, layer));
}

/** The kernel that stores this layer's output, with the layers that are fused into it. */
export function writeKernel(layer: GpuLayer, choices: Choices): Kernel {
  const writer = new Writer({
    addConstant: choices.addConstant,
    inline(map, own) {
      const source = choices.fused.get(map);
      return map.tensor ? readRoot(own, map) : source && functionOf(own, source);
    },
  });
  const { main, ...body } = bodyOf(writer, layer, choices);
  const code = [...writer.functions, `fn $main(job: i32, group: i32, local: i32) {${main}\n}`].join('\n');
  return { ...body, layer, code, parameters: writer.parameters, reads: writer.reads };
}
