import { createImage, defineStep, failure, type Image, OPAQUE, options, type Tensor, wordsOf } from '@inferloom/core';
import { numbersOf, wrongShape } from '@inferloom/vision/boxes/detections';
import { parseColour } from '@inferloom/vision/draw/colour';
import { addHeat, colourHeat } from '@inferloom/vision/raster/heat';
import { toHex } from '../../pixels/colours';
import { JavaRandom } from '../../pixels/random';
import { DRAW_HEATMAP, DRAW_SEGMENTATION } from '../../vision-keys';
import { canvasOf } from './draw';
import { boxWithin, regionOf, resized } from './geometry';
import { dataStep, imageAt, MAP_TO_MAP, tensorAt, withOthers } from './values';

const MAX_CLASSES = 65_536;
const PALETTE_SEED = 12345;

/** A pixel for each class up to the highest. Those with no colour get the same random ones as in Konduit. */
function paletteOf(key: string, classes: Float32Array, colours: string[]): Int32Array {
  const wrong = classes.find((number) => !Number.isInteger(number) || number < 0 || number >= MAX_CLASSES);
  if (wrong !== undefined)
    throw failure(
      'tensor-mismatch',
      `"${key}" has ${wrong}.`,
      `Give each pixel's class, from 0 to ${MAX_CLASSES - 1}.`,
    );
  const random = new JavaRandom(PALETTE_SEED);
  const length = 1 + classes.reduce((highest, number) => Math.max(highest, number), 0);
  return Int32Array.from({ length }, (_, index) => {
    const drawn = random.nextInt(255) | (random.nextInt(255) << 8) | (random.nextInt(255) << 16);
    const given = colours[index];
    return OPAQUE | (given ? parseColour(toHex(given) as string) : drawn);
  });
}

function imageOf({ shape: [, height = 0, width = 0] }: Tensor, pixelAt: (index: number) => number): Image {
  const image = createImage(width, height);
  const words = wordsOf(image);
  for (let index = 0; index < words.length; index++) words[index] = pixelAt(index);
  return image;
}

export const drawSegmentation = dataStep(
  'drawSegmentation',
  "Colours each pixel's class, and gives only that picture.",
  DRAW_SEGMENTATION,
  (data, settings) => {
    const { segmentArray: key, opacity, fitted, outputName } = settings;
    const tensor = tensorAt(data, key);
    if (tensor.shape.length !== 3 || tensor.shape[0] !== 1)
      throw wrongShape(key, tensor, '[1,H,W]', "Give each pixel's class, as an argmax does.");
    const classes = numbersOf(tensor);
    const palette = paletteOf(key, classes, settings.classColors);
    const colours = imageOf(tensor, (index) => palette[classes[index] as number] as number);
    if (!settings.image) return { [outputName]: colours };

    const image = imageAt(data, settings.image);
    if (!fitted && image.width * colours.height !== image.height * colours.width) {
      const reason = `The picture is ${image.width}×${image.height}, and its classes are ${colours.width}×${colours.height}.`;
      throw failure(
        'tensor-mismatch',
        reason,
        'Give the step the "imageToNDArrayConfig" that made the model\'s input.',
      );
    }
    const region = boxWithin(regionOf(image, fitted), image);
    const size = { width: Math.round(region.width), height: Math.round(region.height) };
    const layer = resized(colours, size).data;
    const mask = resized(
      imageOf(tensor, (index) => Number(classes[index] !== settings.backgroundClass)),
      size,
    ).data;
    const pixels = image.data.slice();
    for (let y = 0, from = 0; y < size.height; y++) {
      let to = ((Math.round(region.y) + y) * image.width + Math.round(region.x)) * 4;
      for (let x = 0; x < size.width; x++, from += 4, to += 4) {
        for (let channel = 0; channel < 3 && mask[from]; channel++)
          pixels[to + channel] =
            opacity * (layer[from + channel] as number) + (1 - opacity) * (pixels[to + channel] as number);
      }
    }
    return { [outputName]: { width: image.width, height: image.height, data: pixels } };
  },
);

const noHeat = () => ({ width: 0, heat: new Float32Array() });

export const drawHeatmap = defineStep({
  name: 'konduit.drawHeatmap',
  description: 'Draws the heat of points. It builds up over the frames of a stream, or else over all runs.',
  options: options(DRAW_HEATMAP),
  stateful: true,
  ...MAP_TO_MAP,
  load: noHeat,
  run({ data }, { options: settings, state, stream }) {
    const { image, points } = canvasOf(data, settings);
    const { width, height } = image;
    const memory = stream?.remember(noHeat) ?? state;
    const isSameSize = memory.width === width && memory.heat.length === width * height;
    const heat = isSameSize
      ? memory.heat.map((value) => value * settings.fadingFactor)
      : new Float32Array(width * height);
    const pixels = points.map(({ x, y }) => ({ x: Math.trunc(x), y: Math.trunc(y) }));
    addHeat(
      heat,
      image,
      pixels.filter(({ x, y }) => x <= width && y <= height),
      settings.radius,
    );
    Object.assign(memory, { width, heat });
    const coloured = colourHeat(heat, image);
    // As in Konduit, the heat is added to the picture, which is not dimmed.
    if (settings.image)
      coloured.data.set(coloured.data.map((level, at) => (image.data[at] as number) + settings.opacity * level));
    return { data: withOthers({ [settings.outputName]: coloured }, data, settings.keepOtherValues) };
  },
});
