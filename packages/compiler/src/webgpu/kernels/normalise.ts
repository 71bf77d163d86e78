// Layer norm, RMS norm and softmax. A long run of channels takes a workgroup. A short one, such as a detector's bins,
// is read whole for each of its quads, which needs no barrier and can be fused into its reader.

import { type LayerOf, pixelsIn, quadsIn } from '../layers';
import { epilogue } from './epilogue';
import { type KernelBody, THREADS } from './kernel';
import { reducing } from './reduce';
import type { Reader, Writer } from './writer';

type Normalise = LayerOf<'normalise'>;

export const isShort = ({ length }: Normalise): boolean => length <= 16;

/** WGSL that finds the statistics of `run` at `at`, and WGSL for its normalised quad `own`. */
function statistics(writer: Writer, layer: Normalise, isShared: boolean): [string, string] {
  const { input, method, length, epsilon } = layer;
  const value = writer.readRun(writer.read(input), input, { step: length, length })('at', 'run', 'own');
  const term = { rms: value, layer: `(${value} - centre)`, softmax: `exp(max(${value} - centre, vec4f(-200)))` }[
    method
  ];
  const pass = (name: string, by: 'add' | 'max', element: string): string => {
    const none = by === 'max' ? 'vec4f(LOWEST)' : 'vec4f()';
    const whole = isShared ? `across_${by}(${name}s, local)` : `${name}s`;
    return /* wgsl */ `
      var ${name}s = ${none};
      for (var own = ${isShared ? 'local' : 0}; own < quads; own += ${isShared ? THREADS : 1}) {
        let x = select(${none}, ${element}, lanesBelow(length, own));
        ${name}s = ${by === 'max' ? `max(${name}s, x)` : `${name}s + x${name === 'square' ? ' * x' : ''}`};
      }
      let ${name} = ${by === 'max' ? 'largest' : 'total'}(${whole});`;
  };
  const deviation = `${pass('square', 'add', term)}
    let factor = 1 / sqrt(square / f32(length) + ${writer.floats([epsilon])}.x);`;
  const passes = {
    rms: deviation,
    layer: `${pass('sum', 'add', value)}\nlet centre = sum / f32(length);${deviation}`,
    softmax: `${pass('centre', 'max', value)}${pass('sum', 'add', term)}\nlet factor = 1 / sum;`,
  };
  return [passes[method], `${term} * factor`];
}

const lengthsOf = (writer: Writer, { length }: Normalise): string =>
  `let length = ${writer.ints([length])}.x;\nlet quads = (length + 3) / 4;`;

export function normaliseShort(writer: Writer, layer: Normalise): Reader {
  const [passes, value] = statistics(writer, layer, false);
  return writer.defineReader(/* wgsl */ `
    ${lengthsOf(writer, layer)}
    let run = quad / quads;
    ${passes}
    let own = quad % quads;
    return ${epilogue(writer, layer)(value, 'at', 'quad')};`);
}

export function normaliseLong(writer: Writer, layer: Normalise, usesSubgroups: boolean): KernelBody {
  const { output, length } = layer;
  const [passes, value] = statistics(writer, layer, true);
  return {
    ...reducing(usesSubgroups),
    workgroups: ({ extentOf }) => (pixelsIn(extentOf(output)) * quadsIn(output.channels)) / quadsIn(length),
    main: /* wgsl */ `
      ${lengthsOf(writer, layer)}
      let size = ${writer.sizeOf(output)};
      let runs = size.w / quads;
      let at = positionOf(group / runs, size);
      let run = group % runs;
      ${passes}
      for (var own = local; own < quads; own += ${THREADS}) {
        let quad = run * quads + own;
        ${writer.element(output)('at', 'quad')} = ${epilogue(writer, layer)(value, 'at', 'quad')};
      }`,
  };
}
