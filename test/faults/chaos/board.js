// Shared memory between a trial and the workers of its pipeline. It outlasts a worker that dies in mid-sentence.
const SLOTS = ['fault', 'manner', 'fuse', 'timeSkips', 'rollCalls', 'answers', 'openFrames', 'unhandled'];

export const FAULTS = ['none', 'worker', 'device'];
export const DEATHS = ['exit', 'crash', 'terminate'];

export const newMemory = () => new SharedArrayBuffer(SLOTS.length * 4);

export function boardOn(memory) {
  const cells = new Int32Array(memory);
  const access = (method) => (slot, value) => Atomics[method](cells, SLOTS.indexOf(slot), value);
  return { get: access('load'), set: access('exchange'), add: access('add') };
}
