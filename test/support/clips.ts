// Small videos that ffmpeg makes, whose frames say which they are.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const ffmpeg = (...args) => execFileSync('ffmpeg', ['-v', 'error', '-y', ...args], { maxBuffer: 1e9 });

export const ffprobe = (path, entries) =>
  JSON.parse(String(execFileSync('ffprobe', ['-v', 'error', '-of', 'json', '-show_entries', entries, path])));

/** The times of `uneven.mp4`'s frames. */
export const UNEVEN_TIMES = Array.from({ length: 20 }, (_, frame) => (200 + 10 * frame * (frame + 1)) / 1000);

/** Which frame this is: its grey gets 10 lighter each time, on video's scale of 219 levels. */
export const numberOf = (grey) => Math.round((grey * 219) / 255 / 10);

/** Writes each of these into the folder:
 * - `uneven.mp4`: 20 frames of 64×48 in H.264 with B-frames, at `UNEVEN_TIMES`, with sound that starts first
 * - `wide.webm`: 20 frames at 10 a second in VP9, whose pixels are twice as wide as high, with sound that ends last
 * - `plain.avi`: the same frames in MJPEG
 * - `cut.mp4`, `cut.webm` and `cut.avi`: those without their ends
 */
export function writeClips(folder) {
  const path = (name) => join(folder, name);
  const inputs = ['-f', 'lavfi', '-i', "color=s=64x48:r=10:d=2,geq=lum='16+10*N':cb=128:cr=128"];
  inputs.push('-f', 'lavfi', '-i', 'sine=d=4.2:r=8000');
  const uneven = [
    '-vf',
    "settb=1/1000,setpts='200+10*N*(N+1)'",
    '-fps_mode',
    'passthrough',
    '-enc_time_base:v',
    '1/1000',
  ];
  const h264 = ['-c:v', 'libx264', '-x264-params', 'b-adapt=0', '-crf', '10', '-movflags', 'faststart'];
  const wide = ['-vf', 'setsar=2', '-c:v', 'libvpx-vp9', '-crf', '4', '-b:v', '0', '-g', '5', '-c:a', 'libopus'];
  ffmpeg(
    ...inputs,
    ...uneven,
    ...h264,
    '-metadata',
    'title=Ada at home',
    path('uneven.mp4'),
    ...wide,
    path('wide.webm'),
    '-an',
    '-c:v',
    'mjpeg',
    path('plain.avi'),
  );
  for (const [whole, cut, share] of [
    ['uneven.mp4', 'cut.mp4', 0.7],
    ['wide.webm', 'cut.webm', 0.3],
    ['plain.avi', 'cut.avi', 0.8],
  ]) {
    const bytes = readFileSync(path(whole));
    writeFileSync(path(cut), bytes.subarray(0, Math.floor(bytes.length * share)));
  }
}
