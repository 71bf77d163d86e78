// faces({ mesh: true }) against MediaPipe's FaceLandmarker on its CPU path, on a canvas of 640×480.
import { mkdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { DATA, FACE_TASK, lacking, ROOT, YUNET } from '../test/support/paths';
import { FOLDER } from './tasks-files';
import type { Task } from './tasks-race';

const [WIDTH, HEIGHT] = [640, 480];
const PEOPLE = ['stephanie_wilson', 'scott_altman'];

const urlOf = (name: string): string => `/${FOLDER}/mesh/${name}`;

/** The tops of so many portraits, side by side. */
async function frameOf(count: number): Promise<Buffer> {
  const width = WIDTH / count;
  const parts = PEOPLE.slice(0, count).map(async (person, index) => {
    const portrait = sharp(join(DATA, 'crews/people', person, 'portrait.jpg'));
    return { input: await portrait.resize(width, HEIGHT, { position: 'top' }).toBuffer(), left: index * width, top: 0 };
  });
  const frame = sharp({ create: { width: WIDTH, height: HEIGHT, channels: 3, background: 'black' } });
  return frame
    .composite(await Promise.all(parts))
    .png()
    .toBuffer();
}

async function prepare(count: number, settings: object) {
  const files = { detector: await readFile(YUNET), mesh: await readFile(FACE_TASK), picture: await frameOf(count) };
  mkdirSync(join(ROOT, FOLDER, 'mesh'), { recursive: true });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(ROOT, urlOf(name)), bytes);
  return { detector: urlOf('detector'), mesh: urlOf('mesh'), picture: urlOf('picture'), count, ...settings };
}

/** In its mode for video, MediaPipe skips its detector while it has as many faces as it was asked for. */
const MODES = {
  photo: { mode: 'IMAGE' },
  video: { mode: 'VIDEO' },
  // Our detector then sees 320×240 pixels, and MediaPipe's always sees 128×128.
  'photo, maxPixels': { mode: 'IMAGE', maxPixels: 100_000 },
  'video, maxPixels': { mode: 'VIDEO', maxPixels: 100_000 },
};

export const MESH_TASKS: Task[] = Object.entries(lacking('data') ? {} : MODES).flatMap(([name, settings]) =>
  [1, 2].map((count) => ({
    title: `face mesh, ${name}`,
    peer: 'MediaPipe',
    script: 'tasks-mesh-page.js',
    prepare: () => prepare(count, settings),
    inputs: { [count === 1 ? '1 face' : `${count} faces`]: null },
    // The two frame a face with different detectors.
    leastCosine: 0.998,
  })),
);
