import type { Keys } from '../../section';
import { CROP, CROP_GRID, EXTRACT, GREY, type GRID, MAX_ITEMS, PERSPECTIVE, RESIZE } from '../../vision-keys';
import type { StepType } from '../flow';
import { asManyAs, type Reads, type Typed, visionType } from './step';

/** What a step that names nothing works on: the values that are known, or else a request's image. */
function orImage<K extends Keys>(reads: Reads<K>, known: Typed[]): Typed[] {
  return known.length > 0 || !reads.context.flow.hasRequest ? known : [reads.named('inputNames', 'image', 'image')];
}

/** Gives the grid's image. */
export function readGrid<K extends typeof GRID>(reads: Reads<K>): Typed {
  if (reads.context.type.includes('FIXED')) reads.needOneOf(['points']);
  else reads.one('pointsName', 'point[]');
  return reads.one('imageName', 'image');
}

const cropGrid = visionType('cropGrid', CROP_GRID, (settings, reads) => {
  const { gridX, gridY, outputName, boundingBoxName, keepOtherFields: keeps } = settings;
  const cells = gridX * gridY;
  if (cells > MAX_ITEMS)
    reads.step.fault('gridY', `The grid has ${cells} cells, over the limit of ${MAX_ITEMS}.`, 'Use fewer.');
  readGrid(reads);
  const boxes: Typed[] = boundingBoxName ? [[boundingBoxName, 'box[]']] : [];
  return { gives: [[outputName, 'image[]'], ...boxes], keeps };
});

export const CROP_TYPES: Record<string, StepType> = {
  CROP_GRID: cropGrid,
  CROP_FIXED_GRID: cropGrid,

  IMAGE_RESIZE: visionType('resizeImages', RESIZE, ({ inputNames }, reads) => {
    reads.needOneOf(['width'], ['height']);
    const named = inputNames?.map((key) => reads.named('inputNames', key, 'image'));
    return { gives: named?.length ? named : orImage(reads, reads.all('image')) };
  }),

  IMAGE_CROP: visionType('crop', CROP, ({ cropBox, cropPoints, cropName }, reads) => {
    reads.needOneOf(['cropBox'], ['cropPoints'], ['cropName']);
    if (cropName && !cropBox && !cropPoints) reads.named('cropName', cropName, 'json');
    return { gives: [reads.one('imageName', 'image')] };
  }),

  EXTRACT_BOUNDING_BOX: visionType('extract', EXTRACT, ({ outputName, keepOtherFields: keeps }, reads) => {
    const [[image], boxes] = [reads.one('imageName', 'image'), reads.one('bboxName', 'box[]')];
    return { gives: [[outputName || image, asManyAs(boxes, 'image')]], keeps, consumes: [image, boxes[0]] };
  }),

  GRAY_SCALE: visionType('grey', GREY, (_, reads) => ({ gives: [reads.one('imageName', 'image')] })),

  PERSPECTIVE_TRANSFORM: visionType('perspective', PERSPECTIVE, (settings, reads) => {
    const { inputNames, outputNames, referenceImage, keepOtherFields: keeps } = settings;
    reads.needOneOf(['sourcePoints'], ['sourcePointsName']);
    if (referenceImage) reads.named('referenceImage', referenceImage, 'image');
    const corners = (['source', 'target'] as const).flatMap((side) => {
      const [setting, key] = [`${side}PointsName`, settings[`${side}PointsName`]] as const;
      if (key && settings[`${side}Points`])
        reads.step.fault(setting, 'The step has fixed points too.', 'Keep one of the two.');
      return key ? reads.named(setting, key, 'point[]')[0] : [];
    });
    const known = reads.all('image', 'box', 'point').filter(([key]) => !corners.includes(key));
    const values = inputNames?.length
      ? inputNames.map((key) => reads.named('inputNames', key, key === 'image' ? 'image' : 'json'))
      : orImage(reads, known);
    if (inputNames?.length && outputNames?.length && inputNames.length !== outputNames.length)
      reads.step.fault(
        'outputNames',
        `There are ${outputNames.length} names for ${inputNames.length} values.`,
        'Give one each.',
      );
    const gives = outputNames?.length
      ? outputNames.map((key, index): Typed => [key, values[index]?.[1] ?? 'json'])
      : values;
    return { gives, keeps };
  }),
};
