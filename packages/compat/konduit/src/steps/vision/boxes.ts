import { centreOf } from '@inferloom/vision/boxes/box';
import { byCentre, notesOf, writePoint } from '../../shapes';
import { FILTER, SSD_OUTPUTS, TO_ABSOLUTE, TO_POINT } from '../../vision-keys';
import { boxWithin, pointWithin, regionOf, toPixels } from './geometry';
import { dataStep, findKey, imageAt, keysOfTypes, listAt, shapedLike, typeOf, withOthers } from './values';

export const filterBoxes = dataStep('filterBoxes', 'Keeps the boxes with some labels.', FILTER, (data, settings) => {
  const key = findKey(data, 'box', 'inputName', settings.inputName || ('input' in data ? 'input' : undefined));
  const labels = listAt(data, key, 'box').map(({ label }) => label as string);
  const kept = [data[key]].flat().filter((_, index) => settings.classesToKeep.includes(labels[index] as string));
  return withOthers({ [settings.outputName]: kept }, data, settings.keepOtherValues, [key, ...SSD_OUTPUTS]);
});

const ANCHORS = {
  TOP_LEFT: { x: 0, y: 0 },
  TOP_RIGHT: { x: 1, y: 0 },
  BOTTOM_LEFT: { x: 0, y: 1 },
  BOTTOM_RIGHT: { x: 1, y: 1 },
  CENTER: { x: 0.5, y: 0.5 },
};

export const toPoints = dataStep(
  'toPoints',
  'Gives a corner or the centre of each box.',
  TO_POINT,
  (data, settings) => {
    const key = findKey(data, 'box', 'bboxName', settings.bboxName);
    const points = listAt(data, key, 'box').map((box) =>
      writePoint({ ...pointWithin(ANCHORS[settings.method], box), ...notesOf(box) }),
    );
    const results = { [settings.outputName || key]: shapedLike(data[key], points) };
    return withOthers(results, data, settings.keepOtherFields, [key]);
  },
);

export const toAbsolute = dataStep('toAbsolute', 'Turns fractions into pixels.', TO_ABSOLUTE, (data, settings) => {
  const { imageName, imageW: width, imageH: height, toConvert, fitted } = settings;
  const size =
    !imageName && width && height ? { width, height } : imageAt(data, findKey(data, 'image', 'imageName', imageName));
  const boxesAt = (key: string): unknown[] => {
    const given = [data[key]].flat();
    return listAt(data, key, 'box').map((box, index) => {
      const whole = boxWithin(box, regionOf(size, fitted));
      const { x, y } = centreOf(whole);
      return x < 1 && y < 1 ? byCentre(boxWithin(whole, size)) : given[index];
    });
  };
  const pointsAt = (key: string): unknown[] =>
    listAt(data, key, 'point').map((point) => writePoint(toPixels(point, size, fitted)));
  const keys = toConvert?.length ? toConvert : keysOfTypes(data, 'box', 'point');
  const results = keys.map((key) => [
    key,
    shapedLike(data[key], (typeOf(data[key]) === 'point' ? pointsAt : boxesAt)(key)),
  ]);
  return { ...data, ...Object.fromEntries(results) };
});
