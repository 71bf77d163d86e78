import type { Shader } from '@inferloom/core';
import type { GpuContext } from './context';

/** A float32 [1, rows, width] in a buffer. */
export interface Columns {
  /** In floats. */
  offset: number;
  width: number;
  /** It is one of the factors of a row's score. */
  isFactor: boolean;
}

/** Enough for a few objects, so that one read-back nearly always fetches them all. */
const ROWS_AT_FIRST = 32;
const ROWS_ACROSS = 256;

/** Appends each row that passes to the results: its index, then its values. `results[0]` counts them. */
const FILTER: Shader = {
  source: 'var<storage, read> source: array<f32>',
  results: 'atomic<u32>',
  body: /* wgsl */ `
    if (at >= rows) { return; }
    let parts = number(1);
    var score = 1.0;
    for (var part = 0; part < parts; part++) {
      if (number(4 + 3 * part) == 1) { score *= source[number(2 + 3 * part) + at * number(3 + 3 * part)]; }
    }
    if (!(score >= bitcast<f32>(number(0)))) { return; }
    var to = 1 + i32(atomicAdd(&results[0], 1u)) * columns;
    atomicStore(&results[to], u32(at));
    for (var part = 0; part < parts; part++) {
      let span = number(3 + 3 * part);
      for (var i = 0; i < span; i++) {
        to++;
        atomicStore(&results[to], bitcast<u32>(source[number(2 + 3 * part) + at * span + i]));
      }
    }`,
};

/** Reads just the rows whose score reaches `least`. Each part comes back whole, with zeros for the other rows. */
export async function readPassingRows(
  context: GpuContext,
  source: GPUBuffer,
  parts: Columns[],
  rows: number,
  least: number,
): Promise<Float32Array[]> {
  const recordLength = parts.reduce((sum, { width }) => sum + width, 1);
  const bytesFor = (count: number): number => 4 * (1 + count * recordLength);
  const results = context.acquire(bytesFor(rows));
  const layout = parts.flatMap(({ offset, width, isFactor }) => [offset, width, Number(isFactor)]);
  context.encoder.clearBuffer(results, 0, 4);
  const numbers = [new Int32Array(Float32Array.of(least).buffer), [parts.length], layout];
  context.dispatch(
    FILTER,
    [source, [recordLength, rows]],
    [results, [ROWS_ACROSS, Math.ceil(rows / ROWS_ACROSS)]],
    numbers,
  );

  try {
    let records = await context.read(results, bytesFor(Math.min(rows, ROWS_AT_FIRST)));
    const [count = 0] = new Uint32Array(records);
    if (count > ROWS_AT_FIRST) records = await context.read(results, bytesFor(count));
    return scatter(records, count, parts, rows);
  } finally {
    context.release([results]);
  }
}

function scatter(records: ArrayBuffer, count: number, parts: Columns[], rows: number): Float32Array[] {
  const [indices, values] = [new Uint32Array(records), new Float32Array(records)];
  const whole = parts.map(({ width }) => new Float32Array(rows * width));
  for (let record = 0, at = 1; record < count; record++) {
    const row = indices[at++] as number;
    for (const [part, { width }] of parts.entries()) {
      whole[part]?.set(values.subarray(at, at + width), row * width);
      at += width;
    }
  }
  return whole;
}
