import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { download } from '../src/download';
import { always, digest, dropAfter, hangUp, refuse } from './host';
import { setUp, start } from './starts';

const [OLD, NEW] = ['0123456789'.repeat(100), 'abcdefghij'.repeat(100)];
const rangesOf = ({ requests }) => requests.map(({ headers }) => headers.range);

/** The pauses that were asked for. They pass at once. */
let pauses: number[];
beforeEach(() => {
  pauses = [];
  const { setTimeout } = globalThis;
  vi.spyOn(globalThis, 'setTimeout').mockImplementation((fire, ms, ...rest) => {
    const isPause = [250, 500, 1000, 2000, 7000, 9000].includes(ms) && !new Error().stack.includes('undici');
    if (isPause) pauses.push(ms);
    return setTimeout(fire, isPause ? 0 : ms, ...rest);
  });
});
afterEach(() => vi.restoreAllMocks());

async function startWith(host, faults, options = {}) {
  host.faults = faults;
  return start(`${host.url}/m`, options);
}

describe('S5: a download that drops', () => {
  test('resumes where it stopped, more often than there are retries', async () => {
    const host = await setUp({ '/m': OLD });
    expect(await startWith(host, [600, 50, 50, 50, 50, 50].map(dropAfter))).toBe(OLD);
    expect(rangesOf(host)).toEqual([undefined, ...[600, 650, 700, 750, 800, 850].map((from) => `bytes=${from}-`)]);
  });

  test.each([NEW, 'short'])('does not join two versions of the file', async (content) => {
    const host = await setUp({ '/m': OLD });
    const change = () => !Object.assign(host.files, { '/m': content });
    expect(await startWith(host, [dropAfter(600), change])).toBe(content);
  });

  test.each([
    ['starts again', undefined, undefined],
    ['resumes if it is pinned', digest(OLD), 'bytes=600-'],
  ])('and has no validator %s', async (_, sha256, range) => {
    const host = Object.assign(await setUp({ '/m': OLD }), { validators: () => ({}) });
    expect(await startWith(host, [dropAfter(600)], { sha256 })).toBe(OLD);
    expect(rangesOf(host)).toEqual([undefined, range]);
  });

  test.each([
    ['ignores', (response) => response.end(OLD)],
    ['hangs up on', hangUp],
    ['refuses', refuse(403)],
  ])('starts again from a server that %s ranges', async (_, answer) => {
    const host = await setUp({ '/m': OLD });
    const onRanges = always((response, { headers }) => headers.range && answer(response));
    expect(await startWith(host, [dropAfter(600), ...onRanges])).toBe(OLD);
  });

  test('is given up in the end, though each attempt gains a byte', async () => {
    const host = await setUp({ '/m': OLD });
    await expect(startWith(host, always(dropAfter(1)))).rejects.toThrow(/cut off after \d+ of 1000 bytes/);
    expect(host.requests.length).toBeLessThanOrEqual(50);
  });
});

describe('S5: a refusal', () => {
  test.each([
    [429, { 'retry-after': '7' }, [7000, 250]],
    [429, { ratelimit: '"resolvers";r=0;t=9' }, [9000, 250]],
    [503, { 'retry-after': new Date(0).toUTCString() }, [250]],
    [503, { 'retry-after': 'soon', ratelimit: '"resolvers";r=2999;t=200' }, [250]],
  ])('with %i and %j is waited out', async (status, headers, expected) => {
    const host = await setUp({ '/m': OLD });
    expect(await startWith(host, [refuse(status, headers)])).toBe(OLD);
    expect(pauses).toEqual(expected);
  });

  test.each([
    ['503', refuse(503), 5, 'Try again later'],
    ['a long Retry-After', refuse(429, { 'retry-after': '3600' }), 1, 'Try again in 3600 s'],
    ['404', refuse(404), 1, '404'],
    ['no answer', hangUp, 3, 'could not be reached'],
  ])('that lasts, %s, ends the download', async (_, fault, requests, words) => {
    const host = await setUp();
    await expect(startWith(host, always(fault))).rejects.toThrow(words);
    expect(host.requests).toHaveLength(requests);
  });

  test('is not waited out after an abort', async () => {
    const [host, stop] = [await setUp(), new AbortController()];
    host.faults = [refuse(429, { 'retry-after': '59' })];
    vi.restoreAllMocks();
    const { setTimeout } = globalThis;
    vi.spyOn(globalThis, 'setTimeout').mockImplementation((fire, ms, ...rest) => {
      if (ms === 59_000) queueMicrotask(() => stop.abort());
      return setTimeout(fire, ms === 59_000 ? 1e9 : ms, ...rest);
    });
    const thrown = await download(new URL(host.url), { remedy: '', signal: stop.signal }).catch((error) => error);
    expect(thrown).toBe(stop.signal.reason);
  });
});
