// Depthwise convolutions and pools, a quad at a time. Neighbouring threads take neighbouring quads, and the cache serves
// the taps that pixels share. A tap outside the map is read all the same, and then left out, which spares a branch.

import type { Window } from '../../program/buffers';
import type { DepthwiseLayer, LayerOf } from '../layers';
import { epilogue } from './epilogue';
import type { Reader, Writer } from './writer';

/** WGSL for the position of the window's first tap. */
export function cornerOf(writer: Writer, { stride, pads }: Window): (at: string) => string {
  const steps = writer.ints([...stride, pads[0], pads[1]]);
  return (at) => `vec3i(${at}.x, ${at}.yz * ${steps}.xy - ${steps}.zw)`;
}

function forTaps(writer: Writer, { input }: DepthwiseLayer | LayerOf<'pool'>, window: Window, body: string): string {
  const [[height, width], [down, across]] = [window.size, window.dilation];
  return /* wgsl */ `
    let size = ${writer.sizeOf(input)};
    let corner = ${cornerOf(writer, window)('at')};
    for (var y = 0; y < ${height}; y++) {
      for (var x = 0; x < ${width}; x++) {
        let source = corner + vec3i(0, y * ${down}, x * ${across});
        let tap = select(none, ${writer.read(input)('source', 'quad')}, isInside(source, size));
        ${body}
      }
    }`;
}

export function depthwise(writer: Writer, layer: DepthwiseLayer): Reader {
  const { window, taps, scale, bias } = layer;
  const weight = writer.constant(taps)(`(y * ${window.size[1]} + x) * size.w + quad`);
  return writer.defineReader(/* wgsl */ `
    const none = vec4f();
    var value = none;
    ${forTaps(writer, layer, window, `value += tap * ${weight};`)}
    return ${epilogue(writer, layer, [{ kind: 'affine', scale, shift: bias }])('value', 'at', 'quad')};`);
}

export function pool(writer: Writer, layer: LayerOf<'pool'>, window: Window): Reader {
  const isMax = layer.reduce === 'max';
  const [top, left, bottom, right] = layer.countsPadding ? window.pads : [0, 0, 0, 0];
  const divide = /* wgsl */ `
    let padding = ${writer.ints([top, left, bottom, right])};
    let counted = min(corner.yz + vec2i(${window.size.join(', ')}), size.yz + padding.zw) - max(corner.yz, -padding.xy);
    value /= f32(counted.x * counted.y);`;
  return writer.defineReader(/* wgsl */ `
    const none = vec4f(${isMax ? 'LOWEST' : ''});
    var value = none;
    ${forTaps(writer, layer, window, isMax ? 'value = max(value, tap);' : 'value += tap;')}
    ${isMax ? '' : divide}
    return ${epilogue(writer, layer)('value', 'at', 'quad')};`);
}
