import { readModel } from '../../../packages/formats/src/read-model';
import { runOnce } from '../openvino/run';
import { recordsOf, tensorsOf } from './rows';

export const read = (content) =>
  readModel({ address: 'model.pmml', name: 'model.pmml', bytes: Buffer.from(content) }, {});

export async function score(engine, content, rows) {
  const { runnable } = await read(content);
  return recordsOf(await runOnce(engine, runnable, tensorsOf(runnable.inputs, rows)));
}

/** JPMML adds in float32 where a file asks it to, as XGBoost's do. */
export const toleranceFor = (content) => (/mathContext="float"/.test(content) ? 2e-6 : 1e-11);
