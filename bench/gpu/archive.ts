import { readFileSync } from 'node:fs';

/** A file of the unpacked archive, all of whose scripts are in its `bench` folder. */
export const inArchive = (path: string): URL => new URL(`../${path}`, import.meta.url);

export const readData = (name: string): Uint8Array => new Uint8Array(readFileSync(inArchive(`data/${name}`)));

export const FRAME = { width: 640, height: 480 };
/** RGBA: a photo of three people, and its mirror image. */
export const FRAME_FILES = ['frame.rgba', 'mirrored.rgba'];
