// The process of one row. It answers one request, and its parent ends it.
import { reasonOf } from '../../packages/core/src';
import { type Answer, answerTo, type Request } from './answer';
import { FRAME, FRAME_FILES, inArchive, readData } from './archive';
import { requestAdapter } from './dawn';
import { setPageGlobals } from './page/globals';
import { importOrt } from './page/ort';
import { WORK } from './rows';
import type { Host } from './work';

const host: Host = {
  importOrt,
  requestAdapter,
  readModel: async (name) => readData(`${name}.onnx`),
  createPipeline: async (...given) => (await import(inArchive('dist/web/index.js').href)).createPipeline(...given),
};

const answer = (message: Answer): void => void process.send?.(message);

process.on('uncaughtException', (thrown) => answer({ failure: reasonOf(thrown) }));
process.on('disconnect', () => process.exit());
process.on('message', async (request: Request) => {
  setPageGlobals();
  const frames = FRAME_FILES.map((file) => ({ ...FRAME, data: new Uint8ClampedArray(readData(file)) }));
  answer(await answerTo(request, WORK, host, frames));
});
