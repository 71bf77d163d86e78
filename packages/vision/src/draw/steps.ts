import { defineStep, describeValue, failure, optional, options, withDefault } from '@inferloom/core';
import * as z from 'zod/mini';
import { BOX } from '../boxes/box';
import { HEX_COLOUR } from './colour';
import { isMask } from './find';
import { GapCover } from './gaps';
import { copyImage, fillBackground, fillBoxes, fillOf, MARGIN, surfaceOf } from './hide';
import { paintOffscreen } from './paint-canvas';
import { drawingOf, type Paint } from './shapes';

const colour = () => z.string().check(z.regex(HEX_COLOUR, 'Write a colour as "#19e68c", in quotes.'));
const fill = optional('A colour as `"#rrggbb"`, in place of the blur.', colour());

const drawResults = (paint: Paint) =>
  defineStep({
    name: 'draw.results',
    description: 'Draws the boxes, labels, landmarks, meshes and masks that are anywhere in `results`.',
    options: options({
      colour: optional('As `"#rrggbb"`. The default is green.', colour()),
      lineWidth: optional("In pixels. The default suits the picture's size.", z.number().check(z.gt(0), z.lte(1000))),
      labels: withDefault('Writes the name, or the id, label and score, above each box.', z.boolean(), true),
    }),
    inputs: { image: 'image', results: 'json' },
    outputs: { image: 'image' },
    run: async ({ image, results }, { options: style }) => ({
      image: await paint(image, drawingOf(results, image, style)),
    }),
  });

const hideBoxes = defineStep({
  name: 'hide.boxes',
  description:
    'Blurs faces or other boxes, or covers them with a colour or with `picture`. In a stream, a box stays hidden for half a second after it was last seen.',
  options: options({
    fill,
    margin: withDefault("Widens each side by this share of the box's size.", z.number().check(z.gte(0)), MARGIN),
  }),
  stateful: true,
  inputs: { image: 'image', items: [{ box: BOX, 'id?': 'number' }], 'picture?': 'image' },
  outputs: { image: 'image' },
  run({ image, items, picture }, { options: given, stream }) {
    const cover = stream?.remember(() => new GapCover()) ?? new GapCover();
    const { boxes } = cover.next(items, (stream?.time ?? 0) / 1000);
    const copy = copyImage(image);
    fillBoxes(surfaceOf(copy), boxes, fillOf(picture ?? given.fill), given.margin);
    return { image: copy };
  },
});

const hideBackground = defineStep({
  name: 'hide.background',
  description: "Blurs all but a mask's subject, or replaces it with a colour or with `picture`.",
  options: options({ fill }),
  inputs: { image: 'image', mask: 'tensor', 'picture?': 'image' },
  outputs: { image: 'image' },
  run({ image, mask, picture }, { options: given }) {
    if (!isMask(mask)) {
      const reason = `The mask is ${describeValue(mask)}.`;
      throw failure('tensor-mismatch', reason, 'Give a uint8 tensor of [height, width], with 255 on the subject.');
    }
    const copy = copyImage(image);
    fillBackground(surfaceOf(copy), mask, fillOf(picture ?? given.fill));
    return { image: copy };
  },
});

export const drawSteps = (paint: Paint = paintOffscreen) => [drawResults(paint), hideBoxes, hideBackground];
