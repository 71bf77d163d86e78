import { count, fraction } from '@inferloom/core';
import * as z from 'zod/mini';
import { tensorsOf } from '../builder';
import { anything, flag, mapOf, type Section, text } from '../section';
import { layoutSchema } from '../steps/transform-images';
import { readProcess } from './image-process';
import { namesOf, recordPerName, type StepContext, shareOf, stepType, type Translated } from './step';

const dimensions = z
  .array(count)
  .check(
    z.refine(
      (sides) => sides.length === 3 && (sides[2] === 1 || sides[2] === 3),
      'These are not the dimensions of a picture.\nWrite [height, width, channels], with 1 or 3 channels.',
    ),
  );
const upperCase = z.transform((letters: string) => letters.toUpperCase());
const layout = z.pipe(z.pipe(z.string(), upperCase), layoutSchema);
const side = z.int().check(z.gte(0));

const KEYS = {
  dimensionsConfigs: mapOf(dimensions),
  imageProcessingInitialLayout: layout,
  imageProcessingRequiredLayout: layout,
  imageTransformProcesses: mapOf(anything),
  updateOrderingBeforeTransform: flag,
  originalImageHeight: side,
  originalImageWidth: side,
  objectDetectionConfig: anything,
};

const DETECTION_KEYS = {
  threshold: fraction,
  numLabels: side,
  labelsPath: text,
  priors: z.array(z.tuple([z.number(), z.number()])),
  inputShape: z.tuple([count, count, count]),
};

export const image = stepType(KEYS, async (step, context) => {
  const { dimensionsConfigs: sizes = {}, imageTransformProcesses: processes = {} } = step.value;
  const { imageProcessingInitialLayout: from = 'NCHW', imageProcessingRequiredLayout: to = 'NCHW' } = step.value;
  const { add } = context;
  const names = namesOf(step, 'input', [...new Set([...Object.keys(sizes), ...Object.keys(processes)])]);
  for (const key of ['dimensionsConfigs', 'imageTransformProcesses'] as const) {
    const unused = Object.keys(step.value[key] ?? {}).filter((name) => name !== 'default' && !names.includes(name));
    const reason = 'No input has this name, so it has no effect.';
    for (const name of unused) step.diagnostics.notice(step.at(key, name), reason, `The inputs are ${names}.`);
  }

  let { records } = context;
  const found: string[] = [];
  for (const name of names) {
    const keyIn = (map: object): string => (Object.hasOwn(map, name) ? name : 'default');
    const share = shareOf(names, name);
    const [height, width, channels] = sizes[keyIn(sizes)] ?? [];
    const format = {
      size: width && height ? [width, height] : undefined,
      colour: channels === 1 ? 'grey' : 'bgr',
      layout: from === 'NHWC' ? 'nhwc' : 'nchw',
    };
    const pictures = add({ use: 'konduit.pictures', with: { share }, in: { records } }, 'pictures');
    const tensors = add(tensorsOf(`${pictures}.images`, { image: 'item' }, format));
    records = `${add({ use: 'konduit.putTensors', with: { share }, in: { records, tensors } }, 'records')}.records`;
    found.push(`${pictures}.images.0`);

    const key = keyIn(processes);
    const process = readProcess(processes[key], step.at('imageTransformProcesses', key), step.diagnostics);
    if (from === to && !process) continue;
    const node = { use: 'konduit.transformImages', with: { share, from, to, ...process }, in: { records } };
    records = `${add(node, 'transforms')}.records`;
  }

  const { originalImageWidth: width, originalImageHeight: height } = step.value;
  const detection = step.has('objectDetectionConfig') && step.child('objectDetectionConfig', DETECTION_KEYS);
  const outputNames = step.value.outputNames?.length === names.length ? step.value.outputNames : names;
  return {
    records,
    inputNames: step.has('inputNames') || String(names) !== 'default' ? names : undefined,
    takes: recordPerName(String(names) === 'default' ? ['image'] : names, 'image'),
    gives: recordPerName(outputNames, 'tensor'),
    detect: detection
      ? await detector(detection, found[0] as string, width && height ? [width, height] : undefined, context)
      : undefined,
  };
});

async function detector(
  config: Section<typeof DETECTION_KEYS>,
  picture: string,
  size: number[] | undefined,
  { add, builder }: StepContext,
): Promise<Translated['detect']> {
  const { threshold, priors, labelsPath, inputShape: [, height, width] = [3, 608, 608] } = config.value;
  const file = labelsPath && (await builder.find(labelsPath, config.at('labelsPath')));
  const labels = file && file.tried.length === 0 ? readLabels(await builder.files.readText(file)) : undefined;
  return (records, outputs) => {
    const options = { outputs, threshold: threshold || undefined, priors, labels, size: size ?? [width, height] };
    return `${add({ use: 'konduit.detect', with: options, in: { records, picture } }, 'objects')}.objects`;
  };
}

/** TensorFlow's label map, or one label a line. */
function readLabels(file: string): Record<string, string> {
  const items = [...file.replace(/^[ \t]*#.*/gm, '').matchAll(/\{[^{}]*\}/g)].flatMap(([item]) => {
    const id = /\bid\s*:\s*(\d+)/.exec(item)?.[1];
    const name = (/\bdisplay_name\s*:\s*(["'])(.*?)\1/.exec(item) ?? /\bname\s*:\s*(["'])(.*?)\1/.exec(item))?.[2];
    return id && name ? [[id, name]] : [];
  });
  const lines = file.trimEnd().split(/\r*\n|\r/);
  return Object.fromEntries(items.length > 0 ? items : lines.map((line, index) => [index, line.trim()]));
}
