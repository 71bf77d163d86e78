import { plural } from '@inferloom/command';
import type { Trace, TracedCall, TracedItem, TracedStep, TracedValues } from '@inferloom/runtime/trace/types';
import { html, raw } from 'hono/html';
import { type Html, Pictures } from './pictures';
import { STYLE } from './style';
import { inOneLine, showFields } from './values';

export const PAGE_START = '<!doctype html><!-- A trace from inferloom -->';

interface TracedRun {
  input: string;
  trace: Trace;
}

const time = (ms: number): string => `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;
const problem = (text?: string): Html => (text ? html`<p class="problem">${text}</p>` : '');

/** One file that runs no script and fetches nothing. */
export async function pageOf(pipeline: string, runs: TracedRun[], inputCount: number): Promise<string> {
  const pictures = new Pictures();
  const sections = runs.map((run, number) => showRun(run, `run${number}`, pictures));
  const links = runs.map(({ input }, number) => html`<a href="#run${number}">${input}</a> `);
  return String(
    await html`${raw(PAGE_START)}
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Trace of ${pipeline}</title>
<style>${raw(STYLE)}${raw(await pictures.css())}</style>
<h1>Trace of ${pipeline}</h1>
<p class="faint">A tensor is drawn with its least value black and its greatest white. Channels 0, 1 and 2 are red, green and
blue, so <b>skin looks blue in BGR</b>. NaN and infinity are magenta.</p>
${inputCount > 1 ? html`<nav>${runs.length} of ${inputCount} inputs: ${links}</nav>` : ''}
${sections}
</html>`,
  );
}

function showRun({ input, trace }: TracedRun, id: string, pictures: Pictures): Html {
  const end = Math.max(...trace.steps.map(({ startMs, ms }) => startMs + ms), 0.01);
  const share = (ms: number): string => `${((100 * ms) / end).toFixed(1)}%`;
  const rows = trace.steps.map(
    (step, number) => html`<tr>
      <td><a href="#${id}-${number}">${step.step}</a></td><td class="faint">${step.use}</td>
      <td class="number">${statusOf(step)}</td><td class="number">${step.count > 0 ? time(step.ms) : ''}</td>
      <td class="bar">${step.items.length > 0 ? html`<i style="margin-left:${share(step.startMs)};width:${share(step.ms)}"></i>` : ''}</td>
    </tr>`,
  );
  const card = (title: string, values: TracedValues): Html =>
    html`<article><h3>${title}</h3>${showFields(values, pictures, true)}</article>`;
  return html`<section id="${id}">
    <h2>${input}</h2>
    ${problem(trace.error)}
    <div class="top">${card('Inputs', trace.inputs)}<article><h3>Steps</h3><table>${rows}</table></article></div>
    ${trace.steps.map((step, number) => showStep(step, `${id}-${number}`, pictures))}
    ${trace.error ? '' : card('Outputs', trace.outputs)}
  </section>`;
}

function statusOf({ count, items, onServer }: TracedStep): Html {
  if (items.some(({ error }) => error)) return html`<mark>failed</mark>`;
  return count === 0 ? 'not run' : `${plural(count, 'item')}${onServer ? ' on the server' : ''}`;
}

function showStep(step: TracedStep, id: string, pictures: Pictures): Html {
  const options = Object.entries(step.options).map(([name, value]) => `${name}: ${inOneLine(value) ?? '…'}`);
  const unseen = step.onServer ? 0 : step.count - step.items.length;
  return html`<article id="${id}">
    <h3>${step.step} <span>${step.use}</span> <small>${statusOf(step)}${step.count > 0 ? `, ${time(step.ms)}` : ''}</small></h3>
    ${options.length > 0 ? html`<p class="options">${options.join(', ')}</p>` : ''}
    <div class="items">${step.items.map((item) => showItem(item, step, pictures))}</div>
    ${unseen > 0 ? html`<p class="faint">… and ${plural(unseen, 'item')} more</p>` : ''}
  </article>`;
}

function showItem(item: TracedItem, { use }: TracedStep, pictures: Pictures): Html {
  const { index, calls, error, dropped } = item;
  // Its outputs are the model's.
  const repeatsCall = use === 'model.run' && calls.length > 0;
  return html`<div>
    ${index.length > 0 ? html`<h4>Item ${index.join('.')}</h4>` : ''}
    ${problem(error ?? (dropped && `Left out: ${dropped}`))}
    <div class="calls">${calls.map((call) => showCall(call, pictures))}</div>
    ${repeatsCall ? '' : showFields(item.outputs, pictures)}
    <details ${(error || dropped) && !repeatsCall ? 'open' : ''}><summary>Inputs</summary>${showFields(item.inputs, pictures)}</details>
  </div>`;
}

function showCall({ model, ms, inputs, outputs, error }: TracedCall, pictures: Pictures): Html {
  const count = Object.keys(outputs).length;
  const hasFault = Object.values(outputs).some((value) => value.kind === 'tensor' && value.nans + value.infinities > 0);
  return html`<div class="call">
    <h4>The model “${model}” saw</h4>${showFields(inputs, pictures)}
    <details ${count <= 4 || hasFault ? 'open' : ''}>
      <summary>and ${error ? 'failed' : `gave ${plural(count, 'tensor')}`} in ${time(ms)}</summary>${showFields(outputs, pictures)}
    </details>
  </div>`;
}
