import { failure, type Image, quoted } from '@inferloom/core';
import type { Box } from '@inferloom/vision/pixels/image';
import type { Point } from '@inferloom/vision/pixels/warp';
import type { Size } from '@inferloom/vision/raster/raster';
import { resizeBytes } from '@inferloom/vision/raster/resize';
import { CROP, EXTRACT, GREY, RESIZE, type Settings } from '../../vision-keys';
import { keysOf, lookUp } from '../data';
import { centreOf } from '../images';
import { boxWithin, checkTotalSize, cutOut, regionOf, resized, sizeOf, toAspect, wholeSide } from './geometry';
import { type Data, dataStep, findKey, imageAt, keysOfTypes, listAt, shapedLike, typeOf, withOthers } from './values';

/** Replaces each image under some keys. `plan` gives the sizes that `make` will allocate for one. */
function mapImages(
  data: Data,
  keys: string[],
  plan: (image: Image) => Size | Size[],
  make: (image: Image) => Image,
): Data {
  const lists = keys.map((key) => [key, listAt(data, key, 'image')] as const);
  checkTotalSize(lists.flatMap(([, images]) => images.flatMap(plan)));
  return {
    ...data,
    ...Object.fromEntries(lists.map(([key, images]) => [key, shapedLike(data[key], images.map(make))])),
  };
}

export const resizeImages = dataStep('resizeImages', 'Resizes pictures as OpenCV does.', RESIZE, (data, settings) => {
  const { inputNames, width, height, aspectRatioHandling } = settings;
  const keys = inputNames?.length ? inputNames : keysOfTypes(data, 'image');
  if (keys.length === 0)
    throw failure('invalid-input', `There is no picture among ${quoted(keysOf(data)) || 'the values'}.`, 'Send one.');
  const sizeFor = (image: Image): Size => {
    const aspect = image.width / image.height;
    const across = width ?? wholeSide(aspect * (height ?? image.height));
    return { width: across, height: height ?? wholeSide(across / aspect) };
  };
  if (!width || !height || aspectRatioHandling === 'STRETCH')
    return mapImages(data, keys, sizeFor, (image) => resized(image, sizeFor(image)));
  const size = { width, height };
  if (aspectRatioHandling === 'CENTER_CROP')
    return mapImages(data, keys, sizeFor, (image) => resized(image, size, centreOf(image, [width, height])));
  const padded = (image: Image): Box => {
    const box = toAspect({ x: 0, y: 0, ...sizeOf(image) }, width / height, Math.round);
    return { ...box, x: Math.ceil(box.x), y: Math.ceil(box.y) };
  };
  // A thin image grows a great deal when it is padded.
  const plan = (image: Image): Size[] => [padded(image), size];
  return mapImages(data, keys, plan, (image) => resized(cutOut(image, padded(image)), size));
});

/** The top left and bottom right corners. */
function cornersToCrop(data: Data, { cropBox, cropPoints, cropName }: Settings<typeof CROP>): [Point, Point] {
  const [values, key] = cropBox || cropPoints ? [{ crop: cropBox ?? cropPoints }, 'crop'] : [data, String(cropName)];
  const value = lookUp(values, key);
  const corners =
    Array.isArray(value) && typeOf(value) !== 'box'
      ? listAt(values, key, 'point')
      : listAt(values, key, 'box').flatMap((box) => [box, { x: box.x + box.width, y: box.y + box.height }]);
  if (corners.length === 2) return corners as [Point, Point];
  throw failure('invalid-input', `"${key}" does not mark one region.`, 'Send one box, or a list of two corners.');
}

export const crop = dataStep(
  'crop',
  'Cuts a region out of pictures, black where it is outside.',
  CROP,
  (data, settings) => {
    const [first, last] = cornersToCrop(data, settings);
    const boxIn = (image: Image): Box => {
      const { width, height } = settings.coordsArePixels ? { width: 1, height: 1 } : image;
      const [x, y] = [Math.round(first.x * width), Math.round(first.y * height)];
      const box = { x, y, width: Math.round(last.x * width) - x, height: Math.round(last.y * height) - y };
      if (box.width > 0 && box.height > 0) return box;
      const remedy = 'Give the top left corner first, and check "coordsArePixels".';
      throw failure('invalid-input', `The region to crop is ${box.width}×${box.height} pixels.`, remedy);
    };
    const key = findKey(data, 'image', 'imageName', settings.imageName);
    return mapImages(data, [key], boxIn, (image) => cutOut(image, boxIn(image)));
  },
);

export const extract = dataStep('extract', 'Cuts each box out of a picture.', EXTRACT, (data, settings) => {
  const { resizeW: width, resizeH: height } = settings;
  const imageKey = findKey(data, 'image', 'imageName', settings.imageName);
  const boxKey = findKey(data, 'box', 'bboxName', settings.bboxName);
  const image = imageAt(data, imageKey);
  const boxes = listAt(data, boxKey, 'box').map((given): Box => {
    const box = toAspect(boxWithin(boxWithin(given, regionOf(image, settings.fitted)), image), settings.aspectRatio);
    return { x: Math.round(box.x), y: Math.round(box.y), width: wholeSide(box.width), height: wholeSide(box.height) };
  });
  const size = width && height ? { width, height } : undefined;
  checkTotalSize(boxes.flatMap((box) => (size ? [box, size] : box)));
  const crops = boxes.map((box) => (size ? resized(cutOut(image, box), size) : cutOut(image, box)));
  const results = { [settings.outputName || imageKey]: shapedLike(data[boxKey], crops) };
  return withOthers(results, data, settings.keepOtherFields, [imageKey, boxKey]);
});

export const grey = dataStep('grey', "Makes a picture grey, with OpenCV's weights.", GREY, (data, { imageName }) =>
  mapImages(data, [findKey(data, 'image', 'imageName', imageName)], sizeOf, (image) =>
    resizeBytes(image, centreOf(image), [image.width, image.height], true),
  ),
);
