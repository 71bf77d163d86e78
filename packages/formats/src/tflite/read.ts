import type { ModelFiles, ReadOptions } from '@inferloom/core';
import { invalid, type Remedies, within } from '@inferloom/graph/build';
import type { ReadModel } from '../format';
import { readLabels } from '../labels';
import { type Bundled, openBundle } from './bundle';
import { withDecodedBoxes } from './detector';
import { parseDocument } from './document';
import { readFaceLandmarker } from './face-landmarker/read';
import { labelsOf, preprocessingOf } from './metadata';
import { partOf } from './part';
import { isModel } from './sniff';
import { runnableFor } from './translate';
import { ultralyticsOf } from './ultralytics';

const REMEDIES: Partial<Remedies> = {
  'unsupported-model': 'See docs/reference/formats/tflite.md for what is. "graph.fetches" may leave that part out.',
};

/** A fault in the metadata stops only a pipeline that needs that part of it. */
function unlessDamaged<T>(isNeeded: boolean | undefined, read: () => T): T | undefined {
  try {
    return read();
  } catch (thrown) {
    if (isNeeded) throw thrown;
    return undefined;
  }
}

function readBundled({ bytes, labels }: Bundled, options: ReadOptions): ReadModel {
  if (!isModel(bytes)) invalid('the model in it is not a TFLite file');
  const document = parseDocument(bytes);
  const part = partOf(document, options.graph);
  const { part: running, ssd } = options.boxes ? withDecodedBoxes(document, part) : { part, ssd: undefined };
  const ultralytics = unlessDamaged(options.boxes, () => ultralyticsOf(part, bytes));
  return {
    runnable: runnableFor(running, options, bytes.length),
    preprocessing: unlessDamaged(options.preprocessing, () =>
      preprocessingOf(document, part, ultralytics?.preprocessing),
    ),
    postprocessing: (ssd ?? ultralytics) && { ssd, yolo: ultralytics?.yolo },
    labels: unlessDamaged(
      options.labels,
      () => ultralytics?.labels ?? labelsOf(document, part, bytes) ?? (labels && readLabels(labels, 'labels.txt')),
    ),
  };
}

/** Translates a .tflite file, or one from a zip such as a .task bundle. */
export function readTflite({ address, bytes }: ModelFiles, options: ReadOptions): ReadModel {
  const read = (): ReadModel => {
    if (isModel(bytes)) return readBundled({ bytes }, options);
    return options.task ? readFaceLandmarker(bytes) : readBundled(openBundle(bytes, options.graph?.tags), options);
  };
  return within(address, read, REMEDIES);
}
