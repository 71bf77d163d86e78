import * as z from 'zod/mini';
import { flag, text } from '../../section';
import { replacing, stepType } from '../flow';

const KEYS = { filePath: text, outputKey: text, loop: flag, skipFrames: z.int().check(z.gte(0)) };

export const videoCapture = stepType(KEYS, async (step, { flow, tracker, add }) => {
  const { outputKey: key = 'image', loop, skipFrames: skip } = step.value;
  const written = step.need('filePath', "the video's file");
  const isUrl = /^(?!file:)[a-z][\w+.-]+:/i.test(written ?? '');
  if (isUrl) step.fault('filePath', 'A video is not read from a URL.', 'Download it, and give its path.');
  const path = written && !isUrl ? (await tracker.builder.find(written, step.at('filePath'))).address : undefined;
  tracker.isStateful = true;
  const name = add({ use: 'konduit.videoFrame', with: { path, key, loop, skip }, in: { data: flow.data } });
  return replacing(flow, `${name}.data`, [[key, 'image']]);
});
