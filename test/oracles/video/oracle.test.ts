// inferloom/video in Node, on clips whose frames and times are known, and against what ffprobe says of the result.
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { readVideo, runVideo, writeVideo } from 'inferloom/video';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ffmpeg, ffprobe, numberOf, UNEVEN_TIMES, writeClips } from '../../support/clips';
import { lacking, needs, ROOT } from '../../support/paths';

const folder = mkdtempSync(join(tmpdir(), 'inferloom-video-'));
const at = (name) => join(folder, name);
beforeAll(() => lacking('ffmpeg') || writeClips(folder));
beforeEach((context) => needs(context, 'ffmpeg'));
afterAll(() => rmSync(folder, { recursive: true }));

async function readAll(frames) {
  const all = [];
  try {
    for await (const frame of frames) all.push(frame);
  } catch (error) {
    return Object.assign(all, { error });
  }
  return all;
}
const summaryOf = ({ frame, time, image }) => [frame, time, numberOf(image.data[0]), image.width, image.height];
const UNEVEN = UNEVEN_TIMES.map((time, frame) => [frame, expect.closeTo(time, 3), frame, 64, 48]);
const soundOf = (path) =>
  ffprobe(path, 'packet=codec_type,size,pts_time').packets.filter((each) => each.codec_type === 'audio');

test('every frame of a variable rate comes once, in order, with its time', async () => {
  expect((await readAll(readVideo(at('uneven.mp4')))).map(summaryOf)).toEqual(UNEVEN);
});

test("frames are upright: a phone's is turned, and wide pixels are made square", async () => {
  const [{ image }] = await readAll(readVideo(join(ROOT, 'test/support/media/quarters-turned.mp4')));
  const blue = [50, 80, 220, 255].map((level) => expect.closeTo(level, -1));
  expect([image.width, image.height, [...image.data.subarray(0, 4)]]).toEqual([96, 160, blue]);
  const wide = (await readAll(readVideo(at('wide.webm')))).map(summaryOf);
  expect(wide).toEqual(UNEVEN_TIMES.map((_, frame) => [frame, expect.closeTo(frame / 10, 1.7), frame, 128, 48]));
});

test.for(['cut.mp4', 'cut.webm', 'cut.avi'])('%s gives its first frames, and says where it stopped', async (name) => {
  const frames = await readAll(readVideo(at(name)));
  const { frame, time } = frames.at(-1);
  expect([numberOf(frames[2].image.data[0]), frames.length < 20]).toEqual([2, true]);
  const message = expect.stringContaining(`stopped after frame ${frame}, at ${time.toFixed(3)} s`);
  expect(frames.error).toMatchObject({ code: 'invalid-image', message });
});

test('a name is never an option or a protocol, and a playlist opens no other file', async () => {
  const odd = at("-i concat:a|b 'c' %03d.mp4");
  await writeVideo(odd, readVideo(at('uneven.mp4')));
  expect(await readAll(readVideo(odd))).toHaveLength(20);
  const lists = {
    'list.mp4': 'ffconcat version 1.0\nfile uneven.mp4\n',
    'list.m3u8': '#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\nuneven.mp4\n#EXT-X-ENDLIST\n',
  };
  for (const [name, text] of Object.entries(lists)) {
    writeFileSync(at(name), text);
    const frames = await readAll(readVideo(at(name)));
    expect([frames.length, frames.error.message]).toEqual([0, expect.stringContaining('playlist')]);
  }
});

test('what is no video, and a missing ffmpeg, each have a clear error', async () => {
  writeFileSync(at('empty.mp4'), '');
  writeFileSync(at('text.mp4'), 'Not found');
  ffmpeg('-i', at('uneven.mp4'), '-vn', '-c', 'copy', at('sound.mp4'));
  const reasonFor = async (name) => (await readAll(readVideo(at(name)))).error.reason;
  expect(await Promise.all(['gone.mp4', '.', 'empty.mp4', 'text.mp4', 'sound.mp4'].map(reasonFor))).toEqual(
    ['does not exist', 'not a regular file', 'empty', 'cannot be read as a video', 'no video track'].map((part) =>
      expect.stringContaining(part),
    ),
  );
  vi.stubEnv('PATH', folder);
  onTestFinished(vi.unstubAllEnvs);
  const { error } = await readAll(readVideo(at('uneven.mp4')));
  expect(error).toMatchObject({ code: 'backend-unavailable', remedy: expect.stringContaining('Install ffmpeg') });
});

test.for(['mp4', 'mkv', 'webm', 'gif'])('a copy as %s has the same frames at the same times', async (extension) => {
  const [source, copy] = [at('uneven.mp4'), at(`copies/uneven.${extension}`)];
  await writeVideo(copy, readVideo(source), { source });
  const { packets, streams, format } = ffprobe(copy, 'packet=codec_type,pts_time:stream=codec_type:format_tags');
  const times = packets.filter((each) => each.codec_type === 'video').map((each) => Number(each.pts_time));
  // Only MP4 can start the sound's lead-in before 0, and a GIF starts with its first frame.
  const shift = extension === 'mp4' ? 0 : times[0] - UNEVEN_TIMES[0];
  expect(times).toEqual(UNEVEN_TIMES.map((time) => expect.closeTo(time + shift, 3)));
  const greys = ffmpeg(
    '-i',
    copy,
    ...'-fps_mode passthrough -enc_time_base 1/1000 -vf scale=1:1 -pix_fmt gray -f rawvideo -'.split(' '),
  );
  expect([...greys].map(numberOf)).toEqual([...UNEVEN_TIMES.keys()]);
  expect(streams).toHaveLength(extension === 'gif' ? 1 : 2);
  expect(JSON.stringify(format)).not.toContain('Ada');
  if (extension === 'mp4') expect(soundOf(copy)).toEqual(soundOf(source));
});

test('a failed write leaves no file, and the source is never written over', async () => {
  await expect(writeVideo(at('failed/a.mp4'), readVideo(at('cut.mp4')))).rejects.toThrow('damaged');
  expect(readdirSync(at('failed'))).toEqual([]);
  copyFileSync(at('uneven.mp4'), at('own.mp4'));
  await expect(writeVideo(at('own.mp4'), [], { source: at('own.mp4') })).rejects.toThrow('written over');
});

test('joined recordings, whose time starts again, are not squeezed into a copy of half the length', async () => {
  const [part, source, whole] = ['part.mpg', 'joined.mpg', 'whole.mp4'].map(at);
  ffmpeg('-i', at('plain.avi'), '-r', '25', part);
  writeFileSync(source, Buffer.concat([readFileSync(part), readFileSync(part)]));
  await expect(writeVideo(at('joined/a.mp4'), readVideo(source), { source })).rejects.toThrow('time goes back');
  expect(readdirSync(at('joined'))).toEqual([]);
  // The error's remedy.
  ffmpeg('-i', source, whole);
  expect((await readAll(readVideo(whole))).at(-1).time).toBeCloseTo(4, 0);
});

const STEPS = `
import { defineStep, serveSteps } from 'inferloom/worker';
serveSteps([
  defineStep({ name: 'now', stateful: true, inputs: { image: 'image' }, outputs: { frame: 'number', time: 'number', key: 'number' },
    run({ image }, { stream: { frame, time } }) {
      if (image.width === 128 && frame === 3) throw new Error('It broke');
      return { frame, time, key: 1 };
    } }),
  defineStep({ name: 'slow', inputs: { frame: 'number' }, outputs: { frame: 'number' },
    run: ({ frame }) => new Promise((done) => setTimeout(done, (frame % 3) * 20, { frame })) }),
]);`;

test("steps get the file's times, deferred work always comes with the next frame, and a failure names its frame", async () => {
  writeFileSync(at('steps.js'), STEPS);
  const later = {
    defer: 'now.key',
    steps: { slow: { use: 'slow', in: { frame: 'now.frame' } } },
    outputs: { frame: 'slow.frame' },
  };
  const steps = { now: { use: 'now', in: { image: 'image' } }, later };
  const config = { inputs: { image: 'image' }, steps, outputs: { time: 'now.time', earlier: 'later.frame' } };
  const pipeline = await createPipeline(config, { worker: at('steps.js') });
  onTestFinished(() => pipeline.dispose());
  const results = await readAll(runVideo(pipeline, at('uneven.mp4')));
  expect(results.map(summaryOf)).toEqual(UNEVEN);
  expect(results.map(({ outputs }) => outputs)).toEqual(
    UNEVEN_TIMES.map((time, frame) => ({ time: expect.closeTo(time * 1000), earlier: frame === 0 ? null : frame - 1 })),
  );
  const failed = await readAll(runVideo(pipeline, at('wide.webm')));
  expect([failed.length, failed.error.message]).toEqual([
    3,
    expect.stringMatching(/In frame 3, at 0\.30\d s: It broke/),
  ]);
  const stop = new AbortController();
  const stopped = runVideo(pipeline, at('uneven.mp4'), { signal: stop.signal });
  await stopped.next();
  stop.abort(new Error('Enough'));
  expect((await readAll(stopped)).error.message).toBe('Enough');
});
