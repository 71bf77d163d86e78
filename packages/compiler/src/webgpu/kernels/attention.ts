// Attention, with no matrix of scores in memory, and other products of two maps.
//
// A workgroup takes 16 queries of one head through the keys, 32 at a time. Each thread first scores two queries against
// four keys, and puts those in workgroup memory. It then adds all 32 keys' values to its own quads of those two queries'
// results. The softmax is kept relative to the largest score so far, and rescaled when that grows.

import { sizeOf } from '@inferloom/core';
import type { FeatureMap } from '../../program/buffers';
import { FILL, type Heads } from '../../program/kernels';
import { type LayerOf, quadsIn } from '../layers';
import { epilogue } from './epilogue';
import type { KernelBody } from './kernel';
import { rootWord } from './roots';
import { type Reader, times, type Writer } from './writer';

const [QUERIES, KEYS, COLUMNS] = [16, 32, 8];

/** A real score is at least the first. The second marks a key that is ruled out, and so has no weight at all. */
const [LEAST, RULED_OUT] = ['-3e38', '-3.2e38'];
const MINUS_INFINITY = '0xff800000u';

/** Gives WGSL for a quad of a token, in `head` of `item`. */
function headReader(writer: Writer, map: FeatureMap, { offset, stride, depth }: Heads) {
  const read = writer.readRun(writer.readStored(map, true), map, { offset, step: stride, length: depth });
  return (token: string, quad: string): string => read(`vec3i(item, ${token}, 0)`, 'head', quad);
}

const tokensOf = (writer: Writer, map: FeatureMap): string => `${writer.sizeOf(map)}.y * ${writer.sizeOf(map)}.z`;

/** A matrix whose columns are one quad of four tokens, from `first` on. Past `last` it repeats that one. */
const fourTokens = (read: ReturnType<typeof headReader>, first: string, last: string, quad: string): string =>
  `mat4x4f(${times(4, (index) => read(`min(${first} + ${index}, ${last})`, quad), ', ')})`;

function masked(writer: Writer, { rest: [, , mask], fills }: LayerOf<'attention'>, row: number): string {
  if (!mask) return '';
  const word = rootWord(writer, mask);
  return /* wgsl */ `
    let bits = vec4u(${times(4, (index) => word(`vec3i(item, query${row}, key + ${index})`, 'head'), ', ')});
    isLive &= bits != vec4u(${MINUS_INFINITY});
    let mask = bitcast<vec4f>(select(vec4u(), bits, isLive));
    score = ${fills ? `select(score, vec4f(), mask <= vec4f(${FILL}))` : 'score'} + mask;`;
}

export function attention(writer: Writer, layer: LayerOf<'attention'>): KernelBody {
  const { input, output, rest, heads, count, scale, zerosNaN } = layer;
  const [keys, values] = rest as [FeatureMap, FeatureMap];
  const readQuery = headReader(writer, input, heads[0]);
  const [readKey, readValue] = [headReader(writer, keys, heads[1]), headReader(writer, values, heads[2])];
  const width = quadsIn(heads[2].depth);
  const shape = writer.ints([count, quadsIn(heads[0].depth), width]);
  const bothRows = (line: (row: number) => string): string => times(2, (row) => `{ ${line(row)} }`);
  const eachSum = (line: (sum: string, row: number, own: number) => string): string =>
    times(2, (row) => times(Math.ceil(width / COLUMNS), (own) => line(`sum${row}_${own}`, row, own)));
  const scores = (row: number, index: string): string => `scratch[(line + ${8 * row}) * ${COLUMNS} + ${index}]`;
  const quadOf = (own: number): string => `column + ${own * COLUMNS}`;
  const store = writer.element(output, true);
  const finish = epilogue(writer, layer);
  const result = (sum: string, row: number): string =>
    `select(${sum} / totals[${row}], vec4f(), ${zerosNaN ? `totals[${row}] == 0` : 'keys == 0'})`;
  return {
    scratch: QUERIES * COLUMNS,
    workgroups: ({ extentOf }) => extentOf(output).batch * count * Math.ceil(sizeOf(extentOf(output).size) / QUERIES),
    main: /* wgsl */ `
      let queries = ${tokensOf(writer, output)};
      let keys = ${tokensOf(writer, keys)};
      let blocks = (queries + ${QUERIES - 1}) / ${QUERIES};
      let head = group / blocks % ${shape}.x;
      let item = group / blocks / ${shape}.x;
      let line = local / ${COLUMNS};
      let column = local % ${COLUMNS};
      ${times(2, (row) => `let token${row} = group % blocks * ${QUERIES} + line + ${8 * row};`)}
      ${times(2, (row) => `let query${row} = min(token${row}, queries - 1);`)}
      var peaks = vec2f(${LEAST});
      var totals = vec2f();
      ${eachSum((sum) => `var ${sum} = vec4f();`)}
      for (var first = 0; first < keys; first += ${KEYS}) {
        let key = first + 4 * column;
        ${times(2, (row) => `var dots${row} = vec4f();`)}
        for (var quad = 0; quad < ${shape}.y; quad++) {
          let block = ${fourTokens(readKey, 'key', 'keys - 1', 'quad')};
          ${times(2, (row) => `dots${row} += ${readQuery(`query${row}`, 'quad')} * block;`)}
        }
        ${bothRows(
          (row) => /* wgsl */ `
          var score = dots${row} * ${writer.floats([scale])}.x;
          var isLive = lanesBelow(keys - first, column);
          ${masked(writer, layer, row)}
          ${scores(row, 'column')} = select(vec4f(${RULED_OUT}), max(score, vec4f(${LEAST})), isLive);`,
        )}
        workgroupBarrier();

        let used = min(${COLUMNS}, (keys - first + 3) / 4);
        let before = peaks;
        for (var index = 0; index < used; index++) {
          peaks = max(peaks, vec2f(${times(2, (row) => `largest(${scores(row, 'index')})`, ', ')}));
        }
        let decay = exp(max(before - peaks, vec2f(-200)));
        totals *= decay;
        ${eachSum((sum, row) => `${sum} *= decay[${row}];`)}
        for (var index = 0; index < used; index++) {
          ${times(2, (row) => `let shares${row} = exp(max(${scores(row, 'index')} - peaks[${row}], vec4f(-200)));`)}
          totals += vec2f(total(shares0), total(shares1));
          ${times(Math.ceil(width / COLUMNS), (own) => `let block${own} = ${fourTokens(readValue, 'first + 4 * index', 'keys - 1', quadOf(own))};`)}
          ${eachSum((sum, row, own) => `${sum} += block${own} * shares${row};`)}
        }
        workgroupBarrier();
      }
      ${eachSum(
        (sum, row, own) => /* wgsl */ `
        if (token${row} < queries && ${quadOf(own)} < ${shape}.z) {
          let quad = head * ${shape}.z + ${quadOf(own)};
          ${store(`vec3i(item, token${row}, 0)`, 'quad')} = ${finish(result(sum, row), 'vec3i()', 'quad')};
        }`,
      )}`,
  };
}

/** Such products are rare and small, so it has no tiles. */
export function product(writer: Writer, layer: LayerOf<'product'>): Reader {
  const { input, output, rest, heads, count, isTransposed } = layer;
  const matrix = rest[0] as FeatureMap;
  const [readRow, readMatrix] = [headReader(writer, input, heads[0]), headReader(writer, matrix, heads[1])];
  const shape = writer.ints([quadsIn(heads[0].depth), quadsIn(output.channels) / count]);
  const row = readRow('token', 'step');
  const step = isTransposed
    ? `${row} * ${fourTokens(readMatrix, '4 * own', 'last', 'step')}`
    : `${fourTokens(readMatrix, '4 * step', 'last', 'own')} * ${row}`;
  return writer.defineReader(/* wgsl */ `
    let item = at.x;
    let token = at.y * ${writer.sizeOf(output)}.z + at.z;
    let head = quad / ${shape}.y;
    let own = quad % ${shape}.y;
    let last = ${tokensOf(writer, matrix)} - 1;
    var value = vec4f();
    for (var step = 0; step < ${shape}.x; step++) { value += ${step}; }
    return ${epilogue(writer, layer)('value', 'at', 'quad')};`);
}
