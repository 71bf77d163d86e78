// The demo's race page: the archive's rows, in a visitor's browser.
import { byId, make } from '../../../demo/src/dom';
import { readSettings } from '../../../demo/src/settings';
import manifest from '../../../package.json' with { type: 'json' };
import type { Answer, Request } from '../answer';
import { MODEL_WORK } from '../model-rows';
import { adapterOf, type Row, race } from '../race';
import { reportOf } from '../report';
import type { Message } from './worker';

const [status, report, start, copy] = [
  byId('status'),
  byId('report'),
  byId<HTMLButtonElement>('start'),
  byId<HTMLButtonElement>('copy'),
];
const versions = `inferloom ${manifest.version}, onnxruntime-web ${manifest.devDependencies['onnxruntime-web']}`;

/** A worker for each row, so that it starts cold, and one that hangs costs only that row. */
async function inWorker(request: Request, limitMs: number): Promise<Answer> {
  status.textContent = `${request.work}: ${request.way}…`;
  const { mirror } = await readSettings();
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  return new Promise<Answer>((resolve) => {
    setTimeout(resolve, limitMs, { failure: 'It did not end.' });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => resolve({ failure: message ?? 'Its worker did not start.' });
    worker.postMessage({ request, base: location.href, mirror: mirror as string } satisfies Message);
  }).finally(() => worker.terminate());
}

// The largest need over a gigabyte, which a phone may not have.
const boxes = MODEL_WORK.map(({ name }) =>
  make('input', { type: 'checkbox', value: name, checked: !/ViT|ResNet/.test(name) }),
);
byId('works').append(...boxes.map((box) => make('label', {}, box, ` ${box.value}`)));

async function run(adapter: GPUAdapter): Promise<void> {
  const [described, rows] = [adapterOf(adapter), [] as Row[]];
  const facts = [`Browser: ${navigator.userAgent}, ${navigator.hardwareConcurrency} cores`, versions];
  for await (const row of race(
    MODEL_WORK.filter((_, index) => boxes[index]?.checked),
    described,
    inWorker,
  )) {
    rows.push(row);
    report.textContent = reportOf(described, rows, facts);
    copy.disabled = false;
  }
  status.textContent = 'Done.';
}

const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
if (!adapter) status.textContent = 'This browser offers no WebGPU, so there is nothing to race.';
start.disabled = !adapter;
start.onclick = async () => {
  start.disabled = true;
  await run(adapter as GPUAdapter).catch((error) => (status.textContent = error.message));
  start.disabled = false;
};
copy.onclick = async () => {
  await navigator.clipboard.writeText(report.textContent ?? '');
  status.textContent = 'Copied.';
};
