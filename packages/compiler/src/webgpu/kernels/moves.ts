// Slices, shuffles, joins, padding and resizing. Each is a function from a position to a quad, and most end up inside the
// kernel that reads them, so that nothing is moved.

import { sizeOf } from '@inferloom/core';
import { positionsAlong, ROUNDINGS } from '@inferloom/graph/ops/resize';
import { type FeatureMap, isPadded } from '../../program/buffers';
import { type GpuLayer, type LayerOf, quadsIn } from '../layers';
import { epilogue } from './epilogue';
import type { Layout, Reader, Writer } from './writer';

type Copy = LayerOf<'copy'>;

export const sourcesOf = ({ input, rest = [] }: GpuLayer): FeatureMap[] => [input, ...rest];

/** Whether each quad of the output is a quad of a source, or zeros. */
export function takesWholeQuads(layer: Copy): boolean {
  const { picks, output, spreads } = layer;
  return sourcesOf(layer).every(({ channels }, part) => {
    const own = picks[part] as number[];
    const [start = 0, isLast] = [own[0], part === picks.length - 1];
    const mayEndEarly =
      isLast && !spreads && (start + own.length === channels || picks.flat().length === output.channels);
    return start % 4 === 0 && (own.length % 4 === 0 || mayEndEarly) && own.every((pick, at) => pick === start + at);
  });
}

/** For each quad of the output: the source of each lane, or −1, and then its channel there. */
function tableOf({ picks, output }: Copy): Float32Array {
  const table = new Float32Array(8 * quadsIn(output.channels)).fill(-1);
  let lane = 0;
  for (const [part, own] of picks.entries()) {
    for (const channel of own) {
      const at = 8 * (lane >> 2) + (lane++ & 3);
      [table[at], table[at + 4]] = [part, channel];
    }
  }
  return table;
}

function pickQuads(writer: Writer, layer: Copy, readers: Reader[]): string {
  let first = 0;
  const parts = layer.picks.map((own, part) => {
    const span = writer.ints([first, first + quadsIn(own.length), (own[0] ?? 0) / 4 - first]);
    first += quadsIn(own.length);
    const quad = `quad + ${span}.z${layer.spreads ? ` + repeat * (${span}.y - ${span}.x)` : ''}`;
    return { isHere: `quad < ${span}.y`, take: `value = ${readers[part]?.('source', quad)};` };
  });
  const isOnly = parts.length === 1 && first === quadsIn(layer.output.channels);
  return parts.map(({ isHere, take }) => (isOnly ? take : `if (${isHere}) { ${take} }`)).join(' else ');
}

function pickLanes(writer: Writer, layer: Copy, readers: Reader[]): string {
  const table = writer.constant(layer, () => tableOf(layer));
  const moved = layer.spreads ? ` + repeat * ${writer.ints([layer.picks[0]?.length ?? 0])}.x` : '';
  return /* wgsl */ `
    let parts = vec4i(${table('2 * quad')});
    let channels = vec4i(${table('2 * quad + 1')})${moved};
    for (var lane = 0; lane < 4; lane++) {
      let channel = channels[lane];
      var whole = vec4f();
      ${readers.map((read, part) => `if (parts[lane] == ${part}) { whole = ${read('source', '(channel >> 2)')}; }`).join(' else ')}
      value[lane] = whole[channel & 3];
    }`;
}

export function copy(writer: Writer, layer: Copy): Reader {
  const { input, other, factor, pads, isBroadcast } = layer;
  const reader = (map: FeatureMap): Reader => {
    const read = writer.read(map);
    return isBroadcast ? (at, quad) => read(`min(${at}, ${writer.sizeOf(map)}.xyz - 1)`, quad) : read;
  };
  const pick = (takesWholeQuads(layer) ? pickQuads : pickLanes)(writer, layer, sourcesOf(layer).map(reader));
  const moved = pads.some(Boolean) ? `at - ${writer.ints([0, pads[0], pads[1]])}.xyz` : 'at';
  const repeats = `vec3i(1, ${factor.join(', ')})`;
  const isInside = `all(moved >= vec3i()) && isInside(source, ${writer.sizeOf(input)})`;
  return writer.defineReader(/* wgsl */ `
    let moved = ${moved};
    let source = moved${sizeOf(factor) > 1 ? ` / ${repeats}` : ''};
    ${layer.spreads ? `let repeat = dot(moved % ${repeats}, vec3i(0, ${factor[1]}, 1));` : ''}
    var value = vec4f();
    ${isPadded(pads) ? `if (${isInside}) { ${pick} }` : pick}
    return ${epilogue(writer, layer, [], other && reader(other))('value', 'at', 'quad')};`);
}

export function sequence(writer: Writer, layer: LayerOf<'sequence'>): Reader {
  const [{ channels }, sources] = [layer.output, sourcesOf(layer)];
  const parts = sources.map((map, part) => {
    const tokensIn = ({ extentOf }: Layout, count: number): number =>
      sources.slice(0, count).reduce((sum, each) => sum + (sizeOf(extentOf(each).size) * each.channels) / channels, 0);
    const span = writer.ints((layout) => [tokensIn(layout, part), tokensIn(layout, part + 1), map.channels / channels]);
    const read = writer.readRun(writer.read(map), map, { step: channels, length: channels });
    return /* wgsl */ `if (at.y < ${span}.y) {
      let token = at.y - ${span}.x;
      let pixel = token / ${span}.z;
      let width = ${writer.sizeOf(map)}.z;
      value = ${read('vec3i(at.x, pixel / width, pixel % width)', `token % ${span}.z`, 'quad')};
    }`;
  });
  const result = epilogue(writer, layer)('value', 'at', 'quad');
  return writer.defineReader(`var value = vec4f();\n${parts.join(' else ')}\nreturn ${result};`);
}

/** A GPU's division may be a little off, and so choose another pixel as the nearest. So the positions come in a table. */
export function resize(writer: Writer, layer: LayerOf<'resize'>): Reader {
  const { input, output, grid, sampling, scales } = layer;
  const tables = writer.ints(({ extentOf, addTable }) =>
    ([0, 1] as const).map((axis) => {
      const [from, to] = [extentOf(input).size[axis], extentOf(output).size[axis]];
      const positions = positionsAlong(grid, { from, to, scale: Math.fround(scales?.[axis] ?? to / from) });
      const chosen = sampling === 'linear' ? positions : positions.map((each) => ROUNDINGS[sampling]?.(each) as number);
      return addTable(Float32Array.from(chosen, (position) => Math.max(0, Math.min(position, from - 1))));
    }),
  );
  const read = writer.read(input);
  const corner = (row: string, column: string): string => read(`vec3i(at.x, ${row}.x, ${column}.y)`, 'quad');
  const along = (row: string): string => `mix(${corner(row, 'low')}, ${corner(row, 'high')}, share.y)`;
  const value = sampling === 'linear' ? `mix(${along('low')}, ${along('high')}, share.x)` : corner('low', 'low');
  return writer.defineReader(/* wgsl */ `
    let position = bitcast<vec2f>(vec2u(inputs[${tables}.x + at.y], inputs[${tables}.y + at.z]));
    let low = vec2i(position);
    let high = min(low + 1, ${writer.sizeOf(input)}.yz - 1);
    let share = position - vec2f(low);
    return ${epilogue(writer, layer)(value, 'at', 'quad')};`);
}
