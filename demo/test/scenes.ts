import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { DATA, groupPhoto } from '../../test/support/paths';

export const [WIDTH, HEIGHT] = [640, 480];

/** The middle of each face in its photo, and the side of a square that holds the head. */
const HEADS = {
  ada: { photo: groupPhoto(3), x: 1188, y: 368, side: 400 },
  stranger: { photo: groupPhoto(6), x: 1590, y: 420, side: 340 },
  frontal: { photo: join(DATA, 'crews/people/daniel_burbank/portrait.jpg'), x: 328, y: 272, side: 360 },
};

/** Ada is smaller, dimmer and lower when she returns, so no frame matches itself. */
export const SCENES = {
  alone: [{ who: 'ada', x: 130, y: 200, side: 240 }],
  together: [
    { who: 'ada', x: 130, y: 280, side: 210, brightness: 0.85 },
    { who: 'stranger', x: 470, y: 220, side: 230 },
  ],
  twice: [
    { who: 'ada', x: 130, y: 200, side: 240 },
    { who: 'ada', x: 470, y: 280, side: 210, brightness: 0.85 },
  ],
  /** Someone else stands where Ada does in `together`. */
  replaced: [{ who: 'stranger', x: 130, y: 280, side: 230 }],
  /** The upper face's label would fall on the lower face. */
  stacked: [
    { who: 'stranger', x: 320, y: 300, side: 230 },
    { who: 'ada', x: 320, y: 135, side: 200 },
  ],
  moved: [{ who: 'ada', x: 480, y: 260, side: 240 }],
  /** Someone who looks straight at the camera. It needs the evaluation data. */
  frontal: [{ who: 'frontal', x: 320, y: 240, side: 360 }],
  blurred: [{ who: 'ada', x: 320, y: 240, side: 240, blur: 6 }],
};

async function cutOut({ who, x, y, side, brightness = 1, blur = false }) {
  const head = HEADS[who];
  const square = { left: head.x - head.side / 2, top: head.y - head.side / 2, width: head.side, height: head.side };
  const cut = sharp(head.photo).extract(square).resize(side).modulate({ brightness }).blur(blur);
  return { input: await cut.png().toBuffer(), left: x - side / 2, top: y - side / 2 };
}

export async function picture(scene) {
  const wall = sharp({ create: { width: WIDTH, height: HEIGHT, channels: 3, background: '#8090a0' } });
  return wall
    .composite(await Promise.all(scene.map(cutOut)))
    .png()
    .toBuffer();
}

/** Writes a Y4M clip for Chromium's fake camera, in which the heads sway. It is slow, to spare the CPU. */
export async function writeClip(path, scene) {
  const parts: (string | Uint8Array)[] = [`YUV4MPEG2 W${WIDTH} H${HEIGHT} F10:1 Ip A1:1 C420jpeg\n`];
  for (const sway of [0, 2, 4, 2]) {
    const frame = await picture(scene.map((head) => ({ ...head, x: head.x + sway })));
    parts.push('FRAME\n', toI420(await sharp(frame).removeAlpha().raw().toBuffer()));
  }
  await writeFile(path, parts);
}

/** BT.601, in studio range. */
function toI420(rgb) {
  const area = WIDTH * HEIGHT;
  const planes = new Uint8Array(area * 1.5);
  for (let i = 0, chroma = area; i < area; i++) {
    const [r, g, b] = [rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]];
    planes[i] = 16.5 + 0.257 * r + 0.504 * g + 0.098 * b;
    if (i % 2 === 1 || Math.floor(i / WIDTH) % 2 === 1) continue;
    planes[chroma] = 128.5 - 0.148 * r - 0.291 * g + 0.439 * b;
    planes[chroma++ + area / 4] = 128.5 + 0.439 * r - 0.368 * g - 0.071 * b;
  }
  return planes;
}
