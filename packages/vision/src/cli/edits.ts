// `run --draw FOLDER` and `run --blur FOLDER`.
import { resolve } from 'node:path';
import type { InputFile, RunHooks, VideoResults } from '@inferloom/command';
import { failure, type Image } from '@inferloom/core';
import { coverGaps } from '../draw/cover-gaps';
import { findBoxes, findMasks } from '../draw/find';
import { copyImage, fillBackground, fillBoxes, fillOf, surfaceOf } from '../draw/hide';
import { drawingOf } from '../draw/shapes';
import { paintWithSharp } from '../node/paint';
import { VideoWriter } from '../node/video/write';
import type { Box } from '../pixels/image';
import { editPicture } from './edit-picture';
import { planOutputs } from './outputs';

export interface EditFlags {
  draw?: string;
  blur?: string;
}

/** `boxes` replaces those in the outputs. */
interface Subject {
  image: Image;
  outputs: Record<string, unknown>;
  boxes?: Box[];
}

/** Gives a new image. */
type Edit = (subject: Subject) => Image | Promise<Image>;

const draw: Edit = ({ image, outputs }) => paintWithSharp(image, drawingOf(outputs, image));

const mayHoldBoxes = (value: unknown): boolean =>
  value === null ||
  (Array.isArray(value)
    ? value.length === 0
    : value?.constructor === Object && Object.values(value).some(mayHoldBoxes));

const blur: Edit = ({ image, outputs, boxes = findBoxes(outputs).map(({ box }) => box) }) => {
  const masks = findMasks(outputs, image);
  // A copy with nothing blurred would pass for a safe one.
  if (masks.length + boxes.length === 0 && !mayHoldBoxes(outputs))
    throw failure(
      'invalid-options',
      '--blur needs boxes or a mask, and the outputs have none.',
      'Use "faces", "detect" or "segment".',
    );
  const copy = copyImage(image);
  for (const mask of masks) fillBackground(surfaceOf(copy), mask, fillOf('blur'));
  fillBoxes(surfaceOf(copy), boxes, fillOf('blur'));
  return copy;
};

async function* editVideo(input: string, path: string, edit: Edit, results: VideoResults): VideoResults {
  const writer = await VideoWriter.open(path, input);
  try {
    for await (const result of results) {
      await writer.write({ image: await edit(result), time: result.time });
      yield result;
    }
    await writer.finish();
  } finally {
    await writer.close();
  }
}

function editInto(folder: string, flag: string, edit: Edit, prepare = (results: VideoResults) => results): RunHooks {
  let paths: Map<InputFile, string>;
  return {
    outputFolder: folder,
    async start(files, { takesImage }) {
      if (!takesImage)
        throw failure('invalid-options', `${flag} needs a pipeline that takes one picture.`, 'Leave it out.');
      paths = await planOutputs(files, folder, flag);
    },
    write: (file, outputs) => editPicture(file.input, paths.get(file) as string, (image) => edit({ image, outputs })),
    video: (file, results) => editVideo(file.input, paths.get(file) as string, edit, prepare(results)),
  };
}

export function editHooks(flags: EditFlags): RunHooks[] {
  if (flags.draw !== undefined && flags.blur !== undefined && resolve(flags.draw) === resolve(flags.blur))
    throw failure('invalid-options', '--draw and --blur name the same folder.', 'Give each its own.');
  return [
    ...(flags.draw === undefined ? [] : [editInto(flags.draw, '--draw', draw)]),
    ...(flags.blur === undefined ? [] : [editInto(flags.blur, '--blur', blur, coverGaps)]),
  ];
}
