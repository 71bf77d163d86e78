import { describe, expect, test } from 'vitest';
import { floats, largestDifference, picture, runStep } from '../../../../test/oracles/vision/tools';
import { needs } from '../../../../test/support/paths';
import { seeded, uniform } from '../../../../test/support/random';
import { ovmsSteps } from '../src/steps';
import { ask } from './oracle';

const stepOf = (name) => ovmsSteps.find((step) => step.name === `ovms.${name}`);
const run = (name, params, inputs) => runStep(stepOf(name), inputs, params);

/** Random params and inputs for each node, of the kind that OVMS answers without failing. */
function casesOf(seed) {
  const random = seeded(seed);
  const between = (least, most) => least + random() * (most - least);
  const whole = (least, most) => Math.floor(between(least, most + 1));
  const pick = (...choices) => choices[whole(0, choices.length - 1)];
  const noise = (shape, least, most) => ({
    type: 'float32',
    shape,
    data: uniform(
      random,
      shape.reduce((a, b) => a * b),
      least,
      most,
    ),
  });
  const [width, height] = [4 * whole(10, 16), 4 * whole(10, 16)];
  const sizes = {
    original_image_layout: pick('NCHW', 'NHWC'),
    target_image_layout: pick('NCHW', 'NHWC'),
    target_image_width: whole(1, 80),
    target_image_height: whole(1, 80),
  };
  const pixels = (channels) =>
    noise(sizes.original_image_layout === 'NCHW' ? [1, channels, height, width] : [1, height, width, channels], 0, 255);
  const boxes = { ...sizes, original_image_width: width, original_image_height: height, confidence_threshold: 0.3 };
  const crops = { ...boxes, convert_to_gray_scale: pick(true, false), max_output_batch: pick(2, 100) };
  const times = (count, make) => Array.from({ length: count }, make);
  // Tenths make products that land on either side of a whole pixel, in float32 and in float64.
  const corners = () => pick([whole(-2, 3), whole(-2, 3), whole(6, 12), whole(6, 12)], [9, 7, 1, 3]).map((n) => n / 10);
  const detection = floats(
    [1, 1, 8, 7],
    times(8, () => [pick(0, 0, 0, 1, -1), whole(1, 2), pick(0.3, random()), ...corners()]),
  );
  const textRow = () => [between(0, 9), between(0, 9), between(12, width), between(12, height), random()];
  const grid = [1, height / 4, width / 4];
  const cell = () => [...times(2, () => [between(2, 5), between(4, 12)]).flat(), between(-0.7, 0.7)];
  const [from, to] = [pick('BGR', 'RGB', 'GRAY'), pick('BGR', 'RGB', 'GRAY')];
  const perChannel = (least, most) => times(to === 'GRAY' ? 1 : 3, () => between(least, most));
  return {
    model_zoo_intel_object_detection: [
      { ...crops, filter_label_id: pick(-1, 2) },
      { image: pixels(3), detection },
    ],
    face_blur: [
      { ...boxes, gaussian_blur_kernel_size: [1, 3, 5, 7, 9, 11, 51, 151][seed % 8] },
      { image: pixels(3), detection },
    ],
    horizontal_ocr: [crops, { image: pixels(3), boxes: floats([6, 5], times(6, textRow)) }],
    east_ocr: [
      {
        ...crops,
        overlap_threshold: 0.2,
        box_width_adjustment: pick(0, 0.1),
        box_height_adjustment: pick(0, 0.2),
        rotation_angle_threshold: 8,
      },
      {
        image: pixels(3),
        scores: floats(
          [...grid, 1],
          times(grid[1] * grid[2], () => pick(0, 0, 0.5, 0.9, random())),
        ),
        geometry: floats([...grid, 5], times(grid[1] * grid[2], cell)),
      },
    ],
    image_transformation: [
      {
        ...sizes,
        ...pick({}, { target_image_width: undefined }),
        ...pick({}, { scale: 255 }, { mean_values: perChannel(0, 128), scale_values: perChannel(1, 60), scale: 9 }),
        original_image_color_order: from,
        target_image_color_order: to,
      },
      { image: pixels(from === 'GRAY' ? 1 : 3) },
    ],
  };
}

test('five nodes agree with OpenCV, on random settings and inputs', async (context) => {
  needs(context, 'python');
  const seeds = Array.from({ length: 24 }, (_, index) => index + 1);
  const calls = seeds.flatMap((seed) => Object.entries(casesOf(seed)).map(([name, call]) => [name, ...call]));
  for (const [index, expected] of ask(calls).entries()) {
    const [name, params, inputs] = calls[index];
    const before = inputs.image.data.slice();
    const actual = await run(name, params, inputs);
    expect(largestDifference(inputs.image.data, before)).toBe(0);
    expect(Object.keys(actual)).toEqual(Object.keys(expected));
    const declared = stepOf(name).shapes(inputs, { settings: stepOf(name).options.parse(params) });
    for (const [output, { type, shape, data }] of Object.entries(expected)) {
      const label = `${name}.${output} with ${JSON.stringify(params)}`;
      expect(actual[output], label).toMatchObject({ type, shape });
      expect({ type, shape }).toEqual({ ...declared[output], shape: declared[output].shape.map((n) => n ?? shape[0]) });
      // Pixels run to 255, and OpenCV holds their positions in float32.
      expect(largestDifference(actual[output].data, data), label).toBeLessThanOrEqual(/image/.test(output) ? 0.005 : 0);
    }
  }
});

test('add_one adds and subtracts', async () => {
  const input_numbers = floats([1, 10], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9.5]);
  expect([...(await run('add_one', {}, { input_numbers })).output_numbers.data]).toEqual([
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10.5,
  ]);
  expect((await run('add_one', { add_number: 2, sub_number: 5 }, { input_numbers })).output_numbers.data[1]).toBe(-2);
  await expect(run('add_one', {}, { input_numbers: floats([1, 2], [1, 2]) })).rejects.toThrow('takes float32 [1,10]');
});

describe('P20: a box with no area, outside the picture or not finite never fails a run', () => {
  const image = { type: 'float32', shape: [1, 3, 8, 8], data: uniform(seeded(1), 192, 0, 255) };
  const params = {
    original_image_width: 8,
    original_image_height: 8,
    target_image_width: 4,
    target_image_height: 4,
    confidence_threshold: 0.5,
  };
  const good = [0.25, 0.25, 0.75, 0.75];
  const bad = [
    [0.5, 0, 0.5, 1],
    [1.5, 0, 2, 1],
    [-2, -2, -1, -1],
    [NaN, 0, 1, 1],
    [0, 0, Infinity, 1],
  ];
  const detections = (boxes) => ({
    detection: floats(
      [1, 1, boxes.length, 7],
      boxes.map((box) => [0, 1, 0.9, ...box]),
    ),
  });
  const texts = (boxes) => ({
    boxes: floats(
      [boxes.length, 5],
      boxes.map((box) => [...box.map((n) => 8 * n), 0.9]),
    ),
  });

  test.for([
    ['model_zoo_intel_object_detection', {}, detections],
    ['face_blur', { gaussian_blur_kernel_size: 3 }, detections],
    ['horizontal_ocr', {}, texts],
  ])('%s', async ([name, more, inputsOf]) => {
    const resultOf = (boxes) => run(name, { ...params, ...more }, { image, ...inputsOf(boxes) });
    expect(await resultOf([...bad, good])).toEqual(await resultOf([good]));
    expect(await resultOf([good])).not.toEqual(await resultOf(bad));
  });

  test('east_ocr', async () => {
    const geometry = floats(
      [1, 2, 2, 5],
      [
        [0, 0, 0, 0, 0],
        [NaN, 1, 1, 1, 0],
        [1, 1, 1, 1, Infinity],
        [2, 2, 2, 2, 0],
      ],
    );
    const { text_coordinates } = await run('east_ocr', params, {
      image,
      geometry,
      scores: floats([1, 2, 2, 1], [1, 1, 1, 1]),
    });
    expect([...text_coordinates.data]).toEqual([2, 2, 4, 4]);
  });

  test('text that reaches outside is cut at the edge', async () => {
    const { text_coordinates } = await run('horizontal_ocr', params, { image, ...texts([[-0.5, 0.5, 0.5, 2]]) });
    expect([...text_coordinates.data]).toEqual([0, 4, 4, 4]);
  });
});

describe('an input takes what OVMS takes', () => {
  const read = async (spec, inputs) => (await run('input', { name: 'x', ...spec }, inputs)).tensor;
  const image = picture([
    [
      [10, 20, 30],
      [11, 21, 200],
    ],
  ]);

  test('strings, as padded rows of bytes', async () => {
    const tensor = { type: 'string', shape: [2], data: ['é', 'a'] };
    expect(await read({ type: 'uint8', shape: [null, null] }, { tensor })).toEqual({
      type: 'uint8',
      shape: [2, 3],
      data: Uint8Array.of(0xc3, 0xa9, 0, 97, 0, 0),
    });
  });

  test.for([
    [{ type: 'uint8', shape: [1, 1, 1, 3] }, [115, 21, 11]],
    [{ type: 'uint8', shape: [1, 1, 2, 1] }, [18, 38]],
    [{ type: 'int32', shape: [null, 1, 1, 2, 4], split: true }, [30, 20, 10, 255, 200, 21, 11, 255]],
  ])('a picture, as %j', async ([spec, values]) => {
    const { type, shape, data } = await read(spec, { image });
    expect([type, shape, [...data]]).toEqual([spec.type, spec.shape.map((length) => length ?? 1), values]);
  });
});
