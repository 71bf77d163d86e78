import type { Pipeline, Timings } from 'inferloom';
import { byId, make } from './dom';
import { edgeBetween, layOut } from './graph-layout';

interface Drawn {
  element: HTMLElement;
  time: HTMLElement;
  parents: string[];
  isInput: boolean;
}

const list = byId('steps');
const edges = byId<SVGSVGElement>('edges');
const drawn = new Map<string, Drawn>();

export const formatMs = (ms: number): string => ms.toFixed(ms < 10 ? 1 : 0);

export function drawGraph({ graph, inputs }: Pick<Pipeline, 'graph' | 'inputs'>): void {
  const nodes = [...Object.keys(inputs).map((step) => ({ step, use: step, reads: [], deferred: false })), ...graph];
  const layout = layOut(nodes);
  const ranks: HTMLElement[] = [];
  drawn.clear();
  for (const { step, use, reads, deferred } of nodes) {
    const { rank = 0, parents = [] } = layout.get(step) ?? {};
    const isInput = step in inputs;
    const time = make('span', { className: 'time' }, '–');
    const element = make(
      'div',
      { className: 'step idle', title: isInput ? step : `${step} reads ${reads.join(', ')}` },
      make('code', {}, use),
      time,
      make('span', { className: 'spoken' }, deferred ? 'in the background' : ''),
    );
    element.classList.toggle('deferred', deferred);
    ranks[rank] ??= make('li');
    ranks[rank].append(element);
    drawn.set(step, { element, time, parents, isInput });
  }
  list.replaceChildren(...ranks);
  drawEdges();
}

/** CSS places the nodes, and the edges follow wherever they landed. */
function drawEdges(): void {
  const origin = edges.getBoundingClientRect();
  const runsDown = getComputedStyle(list).flexDirection === 'column';
  const boxOf = (element: HTMLElement): DOMRect => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return new DOMRect(x - origin.x, y - origin.y, width, height);
  };
  const lines = [...drawn.values()].flatMap(({ element, parents }) =>
    parents.flatMap((name) => {
      const parent = drawn.get(name);
      return parent ? edgeBetween(boxOf(parent.element), boxOf(element), runsDown) : [];
    }),
  );
  const path = document.createElementNS('http://www.w3.org/2000/svg', 'path');
  path.setAttribute('d', lines.join(''));
  edges.replaceChildren(path);
}

/** A step shows its mean over the frames on which it ran. One that ran on none keeps its last time, dimmed. */
export function showStepTimes(frames: Timings[]): void {
  for (const [step, { element, time, isInput }] of drawn) {
    const times = frames.flatMap(({ steps, inputsMs }) => {
      const timing = steps[step];
      return isInput ? inputsMs : timing?.items ? timing.ms : [];
    });
    element.classList.toggle('idle', times.length === 0);
    if (times.length > 0) time.textContent = `${formatMs(times.reduce((a, b) => a + b) / times.length)} ms`;
  }
}

/** Marks the step that runs on the server, if one does. */
export function markRemote(remote: string | undefined): void {
  for (const [step, { element }] of drawn) element.classList.toggle('remote', step === remote);
}

new ResizeObserver(drawEdges).observe(list);
