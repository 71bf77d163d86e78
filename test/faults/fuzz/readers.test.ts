import { globSync } from 'tinyglobby';
import { afterAll, test } from 'vitest';
import { needs } from '../../support/paths';
import { cappedProcesses } from '../capped/process';
import * as configs from './configs';
import * as data from './data';
import { CAP_MB, fuzz, HANG_SECONDS, outcomeOfAnswer, TIMEOUT } from './fuzz';
import * as models from './models';

const { call, stop } = (await cappedProcesses())(CAP_MB, HANG_SECONDS);
afterAll(stop);

const TARGETS = [
  ['ONNX', 'model', 600, models.onnx],
  ['the compiler', 'compile', 400, models.networks],
  ['safetensors', 'model', 300, models.safetensors],
  ['transformers in safetensors', 'model', 400, models.transformers],
  ['TensorFlow.js', 'tfjs', 400, models.tfjs],
  ['OpenVINO IR', 'model', 400, models.openVino],
  ['TensorFlow', 'model', 200, models.tensorFlow],
  ['Keras .h5', 'model', 400, () => models.keras('h5')],
  ['Keras archives', 'model', 300, () => models.keras('keras')],
  ['DL4J', 'model', 800, models.dl4j],
  ['SameDiff', 'model', 800, models.sameDiff],
  ['TFLite', 'model', 600, models.tflite],
  ['PMML', 'model', 400, models.pmml],
  ['labels', 'labels', 400, models.labels],
  ['native configs', 'config', 400, configs.native],
  ['OVMS configs', 'config', 400, configs.ovms],
  ['Konduit configs', 'config', 400, configs.konduit],
  ['the binary form', 'wire', 1000, data.wire],
  ['.npy', 'npy', 800, data.npy],
  ['tables', 'table', 600, data.tables],
  ['galleries', 'gallery', 400, data.galleries],
  ['Arrow bodies', 'konduit', 1000, data.arrowBodies],
  ['Konduit bodies', 'konduit', 1500, data.konduitBodies],
] as const;

async function read(reader, ...args) {
  const outcome = await call(reader, ...args);
  return outcome.value?.status ? outcomeOfAnswer(outcome.value) : outcome;
}

for (const [target, reader, cases, samples] of TARGETS)
  test(target, TIMEOUT, async () => fuzz(target, cases, await samples(), (...args) => read(reader, ...args)));

test('face-api.js', TIMEOUT, async (context) => {
  needs(context, 'slow');
  await fuzz('face-api.js', 30, models.faceApi(), (files) => read('model', files));
});

const OWN = process.env.FUZZ_MODELS;

if (OWN) {
  test('your models', TIMEOUT, async () => {
    const samples = [];
    for (const path of globSync('**/*.{onnx,xml,pmml,pb,h5,keras,zip,fb,tflite,task}', {
      cwd: OWN,
      absolute: true,
    }).sort()) {
      const each = models.modelAt(path);
      if (!(await read('model', each.files)).error) samples.push(each);
    }
    await fuzz('your models', 1000, samples, (files) => read('model', files));
  });
}
