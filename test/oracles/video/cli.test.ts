// `inferloom run` on videos, and with --draw and --blur.
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { ffmpeg, ffprobe, UNEVEN_TIMES, writeClips } from '../../support/clips';
import { CLI, lacking, needs } from '../../support/paths';

const folder = mkdtempSync(join(tmpdir(), 'inferloom-video-'));
const at = (name) => join(folder, name);
const FOUND = `found=${JSON.stringify([{ box: { x: 16, y: 12, width: 32, height: 24 } }])}`;

function run(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, 'run', ...args], {
    cwd: folder,
    encoding: 'utf8',
  });
  return { status, stdout, stderr, lines: (stdout.match(/^\{.*/gm) ?? []).map((line) => JSON.parse(line)) };
}
const countsOf = (lines) =>
  lines.reduce((counts, { input }) => Object.assign(counts, { [input]: (counts[input] ?? 0) + 1 }), {});

beforeEach((context) => needs(context, 'ffmpeg'));
afterAll(() => rmSync(folder, { recursive: true }));
beforeAll(async () => {
  if (lacking('ffmpeg')) return;
  writeClips(folder);
  writeFileSync(at('echo.yaml'), 'inputs: { image: image, "found?": json }\nsteps: {}\noutputs: { found: found }');
  mkdirSync(at('mixed'));
  const stripes = ['-f', 'lavfi', '-i', "color=s=64x48:r=5:d=1,geq=lum='16+219*mod(floor(X/2),2)':cb=128:cr=128"];
  ffmpeg(...stripes, at('stripes.mp4'), '-frames:v', '1', at('cover.png'), at('mixed/b.gif'));
  const cover = ['-map', '0', '-map', '1', '-c', 'copy', '-disposition:v:1', 'attached_pic'];
  ffmpeg('-i', at('stripes.mp4'), '-i', at('cover.png'), ...cover, at('mixed/c.mp4'));
  await sharp(at('cover.png'))
    .withExif({ IFD0: { Artist: 'Ada' } })
    .toFile(at('mixed/a.jpg'));
});

test('--json gives a line a frame, and a damaged video does not stop the rest', () => {
  copyFileSync(at('uneven.mp4'), at('-f concat:a'));
  const { status, stderr, lines } = run(
    'echo.yaml',
    '--json',
    '--input',
    'found=[]',
    '--',
    'cut.webm',
    '-f concat:a',
    'cover.png',
  );
  const frames = UNEVEN_TIMES.map((time, frame) => ({ input: '-f concat:a', frame, time, outputs: { found: [] } }));
  expect(lines.slice(-22)).toEqual([
    {
      input: 'cut.webm',
      error: { code: 'invalid-image', message: expect.stringContaining(`after frame ${lines.length - 23},`) },
    },
    ...frames,
    { input: 'cover.png', outputs: { found: [] }, ms: expect.any(Number) },
  ]);
  expect([status, stderr]).toEqual([1, '']);
});

test('a folder of pictures leaves its videos out unless they are asked for', () => {
  const { lines, stderr } = run('echo.yaml', 'mixed', '--json');
  expect([countsOf(lines), stderr]).toEqual([
    { 'mixed/a.jpg': 1, 'mixed/b.gif': 1 },
    expect.stringContaining('--videos'),
  ]);
  expect(run('echo.yaml', 'mixed/b.gif', '--input', FOUND).stdout).toMatch(/mixed\/b.gif +5 +0.80 s +1\n/);
});

test('--blur and --draw write each picture and video under its name, with no metadata or cover', async () => {
  const { status, lines } = run(
    'echo.yaml',
    'mixed',
    '--json',
    '--input',
    FOUND,
    '--blur',
    'blurred',
    '--draw',
    'drawn',
  );
  expect([status, countsOf(lines)]).toEqual([0, { 'mixed/a.jpg': 1, 'mixed/b.gif': 5, 'mixed/c.mp4': 5 }]);
  for (const [name, count] of Object.entries({ 'a.jpg': 1, 'b.gif': 5, 'c.mp4': 5 })) {
    const [blurred, drawn] = ['blurred', 'drawn'].map((each) =>
      ffmpeg('-i', at(`${each}/${name}`), ...'-fps_mode passthrough -pix_fmt rgb24 -f rawvideo -'.split(' ')),
    );
    expect([blurred.length, drawn.length]).toEqual(Array(2).fill(count * 64 * 48 * 3));
    const last = (pixels, x, y, channel = 1) => pixels[((count - 1) * 64 * 48 + y * 64 + x) * 3 + channel];
    const contrast = (pixels, x) => last(pixels, x + 2, 24) - last(pixels, x, 24);
    expect([contrast(blurred, 0) > 200, contrast(drawn, 32) > 200, Math.abs(contrast(blurred, 32)) < 10]).toEqual([
      true,
      true,
      true,
    ]);
    expect(last(drawn, 32, 12) - last(drawn, 32, 12, 0)).toBeGreaterThan(50);
  }
  expect(ffprobe(at('blurred/c.mp4'), 'stream=codec_name').streams).toEqual([{ codec_name: 'h264' }]);
  expect(['mixed', 'blurred'].map((each) => readFileSync(at(`${each}/a.jpg`)).includes('Ada'))).toEqual([true, false]);
});

test('--blur writes nothing where the outputs could hold no boxes', () => {
  const { lines } = run('echo.yaml', 'stripes.mp4', '--json', '--input', 'found=[{"label":"cat"}]', '--blur', 'none');
  expect(lines).toMatchObject([{ error: { message: expect.stringContaining('needs boxes or a mask') } }]);
  expect(existsSync(at('none/stripes.mp4'))).toBe(false);
});
