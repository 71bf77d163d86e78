// What Ultralytics' exporters write into an ONNX file. YOLOv5 and the first releases of v8 write only `stride` and `names`.
import type { Port, Preprocessing, YoloOutput } from '@inferloom/core';

type Entries = Record<string, string | undefined>;

export interface Ultralytics {
  labels?: string[];
  preprocessing?: Preprocessing;
  yolo?: YoloOutput;
}

const BOX_TASKS = ['detect', 'segment', 'pose', 'obb'];
const UNIT_RANGE = { mean: [0], scale: [255] };

export function readUltralytics(
  entries: Entries,
  outputs: Port[],
  labels = readNames(entries.names ?? ''),
): Ultralytics {
  if (!labels || !entries.stride) return { labels };
  const [height, width] = integersIn(entries.imgsz);
  const size: Preprocessing['size'] = width && height ? [width, height] : undefined;
  const { task } = entries;

  if (task === 'classify') return { labels, preprocessing: classifierPreprocessing(size, entries.version) };
  if (/rt-?detr/i.test(entries.head ?? entries.description ?? '')) {
    const preprocessing = { size, resize: 'stretch', filter: 'bilinear', ...UNIT_RANGE } as const;
    return { labels, preprocessing, yolo: { unsupported: 'RT-DETR' } };
  }
  if (task ? !BOX_TASKS.includes(task) : outputs[0]?.shape?.length !== 3) return { labels };
  return {
    labels,
    preprocessing: { size, resize: 'contain', pad: 114, filter: 'bilinear', ...UNIT_RANGE },
    yolo: task === 'obb' ? { unsupported: 'rotated boxes' } : describeBoxes(entries, outputs, labels.length),
  };
}

/** Some releases of 8.0 normalised by ImageNet's mean, and their files do not say so. */
function classifierPreprocessing(size: Preprocessing['size'], version = '8.0.0'): Preprocessing | undefined {
  if (!size || version.startsWith('8.0.')) return undefined;
  const resize = size[0] === size[1] ? 'cover' : 'stretch';
  return { size, resize, cropRounding: 'even', filter: 'triangle', ...UNIT_RANGE };
}

function describeBoxes({ task, kpt_shape, end2end, args = '' }: Entries, outputs: Port[], classes: number): YoloOutput {
  const [boxes, masks] = outputs.map(({ shape }) => shape);
  const [keypoints = 0, numbersEach = 0] = integersIn(kpt_shape);
  const hasMasks = task ? task === 'segment' : masks?.length === 4;
  // An export of free size may not say how many mask prototypes it has. Every published model has 32.
  const extras = hasMasks ? (masks?.[1] ?? 32) : keypoints * numbersEach;
  const [, rows, columns] = boxes ?? [];
  if (end2end === 'True' || args.includes("'nms': True")) return { format: 'nms', extras };
  if (rows === 4 + classes + extras) return { format: 'v8', extras };
  // YOLOv10 was end-to-end before the metadata had a key for that.
  if (task) return { format: columns === 6 + extras ? 'nms' : 'v8', extras };
  return { format: columns === 5 + classes + extras ? 'v5' : undefined, extras };
}

const integersIn = (text = ''): number[] => (text.match(/\d+/g) ?? []).map(Number);

/** Class names, as Python prints a dict or, in early v5, a list. */
function readNames(names: string): string[] | undefined {
  const entries = [...names.matchAll(/[[{,] ?(?:(\d+): )?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")/gy)];
  const isWhole = /^[\]}]$/.test(names.slice(entries.reduce((end, [entry]) => end + entry.length, 0)));
  const isInOrder = entries.every(([, index], position) => Number(index ?? position) === position);
  if (!isWhole || !isInOrder || entries.length === 0) return undefined;
  return entries.map(([, , name = '']) => name.slice(1, -1).replace(/\\(['"\\])/g, '$1'));
}
