import {
  type CANVAS,
  DRAW_BOXES,
  DRAW_FACES,
  DRAW_GRID,
  DRAW_HEATMAP,
  DRAW_POINTS,
  DRAW_SEGMENTATION,
  FACE_BOXES,
  type Settings,
} from '../../vision-keys';
import type { StepType } from '../flow';
import { readGrid } from './crop';
import { type Reads, type Typed, visionType } from './step';

/** Gives the image that the points are drawn on. */
function readCanvas<K extends typeof CANVAS>(
  { points = [], image, outputName }: Settings<typeof CANVAS>,
  reads: Reads<K>,
): Typed {
  reads.needOneOf(['image'], ['width', 'height']);
  if (image) reads.named('image', image, 'image');
  for (const key of points) reads.named('points', key, 'point[]');
  return [outputName, 'image'];
}

const drawGrid = visionType('drawGrid', DRAW_GRID, (_, reads) => ({ gives: [readGrid(reads)] }));

export const DRAW_TYPES: Record<string, StepType> = {
  DRAW_GRID: drawGrid,
  DRAW_FIXED_GRID: drawGrid,

  DRAW_BOUNDING_BOX: visionType('drawBoxes', DRAW_BOXES, (_, reads) => {
    const image = reads.one('imageName', 'image');
    reads.one('bboxName', 'box[]');
    return { gives: [image], keeps: false };
  }),

  DRAW_FACE_KEY_POINTS: visionType('drawFaces', DRAW_FACES, (_, reads) => {
    const { context, step } = reads;
    context.tracker.read(context.flow, FACE_BOXES, 'box[]', step.path);
    reads.one('landmarkArray', 'tensor');
    return { gives: [reads.one('image', 'image')], keeps: false };
  }),

  DRAW_POINTS: visionType('drawPoints', DRAW_POINTS, (settings, reads) => ({ gives: [readCanvas(settings, reads)] })),

  DRAW_HEATMAP: visionType('drawHeatmap', DRAW_HEATMAP, (settings, reads) => {
    reads.context.tracker.isStateful = true;
    return { gives: [readCanvas(settings, reads)], keeps: settings.keepOtherValues };
  }),

  DRAW_SEGMENTATION: visionType('drawSegmentation', DRAW_SEGMENTATION, ({ image, outputName }, reads) => {
    reads.one('segmentArray', 'tensor');
    if (image) reads.named('image', image, 'image');
    return { gives: [[outputName, 'image']], keeps: false };
  }),
};
