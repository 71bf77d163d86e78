import { expect, test } from 'vitest';
import {
  checkpointOf,
  configsOf,
  shapesOf,
  TIMM_SETTINGS,
  variants,
} from '../../../../../test/oracles/vision/tiny-resnet';
import { modelFiles } from '../../../../../test/oracles/vision/tools';
import { readCheckpoint } from '../read';

const [basic, resnext] = [variants[0], variants.at(-1)];
const read = (variant, configs = {}, shapes = {}) => {
  const kept = Object.entries({ ...shapesOf(variant), ...shapes }).filter(([, shape]) => shape);
  const files = modelFiles(checkpointOf(Object.fromEntries(kept)), { ...configsOf(variant), ...configs });
  return readCheckpoint(files, {});
};

test.for([
  [
    { size: 224, crop_pct: null },
    { size: [224, 224], resize: 'cover', cropFraction: 0.875, filter: 'bicubic' },
  ],
  [
    { size: { shortest_edge: 384 }, resample: 2 },
    { size: [384, 384], resize: 'stretch', filter: 'triangle' },
  ],
  [{ size: { height: 96, width: 64 } }, { size: [64, 96], resize: 'stretch' }],
  [
    { image_mean: 0.5, image_std: [0.2, 0.4, 1] },
    { mean: [127.5], scale: [51, 102, 255] },
  ],
  [{ do_normalize: false }, { mean: [0], scale: [255] }],
])("transformers' preprocessing of %j", async ([processor, expected]) => {
  expect((await read(basic, { 'preprocessor_config.json': processor })).preprocessing).toMatchObject(expected);
});

test("timm's labels and preprocessing", async () => {
  const settings = { ...TIMM_SETTINGS, input_size: [3, 96, 64], interpolation: 'bilinear' };
  const config = { ...resnext.config, pretrained_cfg: settings, label_names: [...'abcde'] };
  expect(await read(resnext, { 'config.json': config })).toMatchObject({
    labels: [...'abcde'],
    preprocessing: {
      size: [64, 96],
      filter: 'triangle',
      cropFraction: 0.95,
      cropRounding: 'even',
      scale: [63.75, 63.75, 63.75],
    },
  });
});

test.for([
  [{ model_type: 'swin' }, '"swin"'],
  [{ model_type: 'resnet', hidden_act: 'gelu' }, '"hidden_act" is "gelu"'],
  [{ architecture: 'resnet50d', pretrained_cfg: TIMM_SETTINGS }, '"resnet50d"'],
  [{ architecture: 'resnet50_gn', pretrained_cfg: TIMM_SETTINGS }, '"resnet50_gn"'],
])('another architecture is refused by name: %j', async ([config, name]) => {
  await expect(read(resnext, { 'config.json': config })).rejects.toMatchObject({
    code: 'unsupported-model',
    reason: expect.stringContaining(name),
  });
});

test.for([
  [{ 'fc.weight': undefined }, '"fc.weight" is missing'],
  [{ 'layer1.0.se.fc1.weight': [2, 2] }, 'not supported: "layer1.0.se.fc1.weight"'],
  [{ 'conv1.weight': [64, 4, 7, 7] }, '"conv1.weight" is [64,4,7,7]'],
  [{ 'bn1.running_var': [3] }, '"bn1.running_var" is [3]'],
  [{ 'fc.weight': [5, 3] }, '"fc.weight" is [5,3]'],
])('weights that do not fit are named: %j', async ([shapes, message]) => {
  await expect(read(resnext, {}, shapes)).rejects.toThrow(message);
});
