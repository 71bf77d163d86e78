// `html` escapes whatever is put into it, except other results of `html`.
import { plural } from '@inferloom/command';
import { describeTensor } from '@inferloom/core';
import type { TensorStatistics, TracedTensor, TracedValue, TracedValues } from '@inferloom/runtime/trace/types';
import { html } from 'hono/html';
import type { Html, Pictures } from './pictures';

/** A list or record that fits in this many characters goes on one line. */
const LINE = 110;
const FIRST_ELEMENTS = 6;

function format(value: number | bigint | boolean | string | null): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return String(typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(4)) : value);
}

const andMore = (shown: unknown[], length: number): string[] =>
  length > shown.length ? [`… ${length - shown.length} more`] : [];

/** `undefined` if it holds an image or a tensor, or is too long. */
export function inOneLine(value: TracedValue): string | undefined {
  if (value.kind === 'value') return format(value.value);
  if (value.kind === 'text') return format(value.value) + (value.length > value.value.length ? '…' : '');
  if (value.kind === 'omitted') return `(left out: ${value.reason})`;
  if (value.kind === 'image' || value.kind === 'tensor') return undefined;
  const parts = Object.entries(value.kind === 'list' ? value.items : value.fields).map(([name, part]) => {
    const text = inOneLine(part);
    return text && value.kind === 'record' ? `${name}: ${text}` : text;
  });
  const text = [...parts, ...andMore(parts, value.length)].join(', ');
  if (parts.includes(undefined) || text.length > LINE) return undefined;
  return value.kind === 'list' ? `[${text}]` : `{ ${text} }`;
}

/** With `isOpen`, the lists among these fields start unfolded. */
export function showFields(fields: TracedValues, pictures: Pictures, isOpen = false): Html {
  const rows = Object.entries(fields).map(
    ([name, value]) => html`<dt>${name}</dt><dd>${show(value, pictures, isOpen)}</dd>`,
  );
  return html`<dl>${rows}</dl>`;
}

function show(value: TracedValue, pictures: Pictures, isOpen: boolean): Html {
  if (value.kind === 'tensor') return showTensor(value, pictures);
  if (value.kind === 'image') {
    const title = `image ${value.width} × ${value.height}`;
    return html`<b>${title}</b><div class="pictures">${pictures.show(value.preview, title)}</div>`;
  }
  const line = inOneLine(value);
  if (line !== undefined || (value.kind !== 'list' && value.kind !== 'record')) return html`${line}`;
  const fields: TracedValues = value.kind === 'list' ? Object.fromEntries(value.items.entries()) : value.fields;
  const parts = html`${showFields(fields, pictures)}${andMore(Object.keys(fields), value.length)}`;
  if (value.kind === 'record') return parts;
  return html`<details ${isOpen ? 'open' : ''}><summary>${plural(value.length, 'item')}</summary>${parts}</details>`;
}

const rangeOf = ({ min, max, mean }: TensorStatistics): string =>
  min === null ? '' : `${format(min)} to ${format(max)}, mean ${format(mean)}`;

function showTensor(tensor: TracedTensor, pictures: Pictures): Html {
  const { nans, infinities, images, first } = tensor;
  const title = describeTensor(tensor);
  const faults = [nans && plural(nans, 'NaN'), infinities && plural(infinities, 'infinity', 'infinities')];
  const head = html`<b>${title}</b> <span class="range">${rangeOf(tensor)}</span> ${faults.map((fault) => (fault ? html`<mark>${fault}</mark>` : ''))}`;
  if (!images) {
    const hasMore = first.length > FIRST_ELEMENTS ? ', …' : '';
    return html`${head}<div class="faint">${first.slice(0, FIRST_ELEMENTS).map(format).join(', ')}${hasMore}</div>`;
  }
  const channels = images.channels.map((channel, i) => html`<li class="c${i}">${rangeOf(channel)}</li>`);
  return html`${head}
    <div class="pictures">${images.previews.map((preview) => pictures.show(preview, title))}</div>
    ${channels.length > 1 ? html`<ol class="channels" start="0">${channels}</ol>` : ''}`;
}
