import { FILTER, SSD, SSD_OUTPUTS, TO_ABSOLUTE, TO_POINT, YOLO } from '../../vision-keys';
import type { StepType } from '../flow';
import { asManyAs, visionType } from './step';

export const BOX_TYPES: Record<string, StepType> = {
  SSD_TO_BBOX: visionType('ssd', SSD, ({ classLabels, outputName, keepOtherValues: keeps }, { step, context }) => {
    for (const key of SSD_OUTPUTS.slice(0, classLabels ? 3 : 2))
      context.tracker.read(context.flow, key, 'tensor', step.path);
    return { gives: [[outputName, 'box[]']], keeps, consumes: SSD_OUTPUTS.slice(0, 2) };
  }),

  YOLO_BBOX: visionType('yolo', YOLO, ({ output, nmsThreshold, keepOtherValues: keeps }, reads) => {
    reads.needOneOf(['numClasses'], ['classLabels']);
    reads.one('input', 'tensor');
    if (nmsThreshold < 1) {
      const reason = `Boxes that overlap by more than ${nmsThreshold} are suppressed, where Konduit ignored this.`;
      reads.step.notice('nmsThreshold', reason, 'Set it to 1 to keep them all.');
    }
    return { gives: [[output, 'box[]']], keeps };
  }),

  BOUNDING_BOX_FILTER: visionType('filterBoxes', FILTER, ({ outputName, keepOtherValues: keeps }, reads) => {
    const [key] = reads.one('inputName', 'box[]');
    return { gives: [[outputName, 'box[]']], keeps, consumes: [key, ...SSD_OUTPUTS] };
  }),

  BOUNDING_BOX_TO_POINT: visionType('toPoints', TO_POINT, ({ outputName, keepOtherFields: keeps }, reads) => {
    const boxes = reads.one('bboxName', 'box[]');
    return { gives: [[outputName || boxes[0], asManyAs(boxes, 'point')]], keeps, consumes: [boxes[0]] };
  }),

  RELATIVE_TO_ABSOLUTE: visionType('toAbsolute', TO_ABSOLUTE, ({ imageName, imageH, imageW, toConvert }, reads) => {
    if (imageName || !imageH || !imageW) reads.one('imageName', 'image');
    if (toConvert?.length) return { gives: toConvert.map((key) => reads.named('toConvert', key, 'json')) };
    const known = reads.all('box', 'point');
    if (known.length > 0 || !reads.context.flow.hasRequest) return { gives: known };
    return { gives: [reads.named('toConvert', 'bounding_boxes', 'box[]')] };
  }),
};
