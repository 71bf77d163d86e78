// Presets against other libraries, from input to result: npm run bench -- tasks [--only REGEXP]… [--threads N] [--rounds N]
// Each --only keeps the rows that match, as in "embedText, int8, 1 short text".

import { flags, inArena } from './arena';
import { printTable } from './table';
import { MESH_TASKS } from './tasks-mesh';
import { bundlePage, raceTask } from './tasks-race';
import { TEXT_TASKS } from './tasks-text';
import { VISION_TASKS } from './tasks-vision';

const TASKS = [...TEXT_TASKS, ...MESH_TASKS, ...VISION_TASKS];

await bundlePage();
const rows = [];
// MediaPipe reports its use to Google, so the browser may reach only this machine.
await inArena(
  ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'],
  async (_, browser, { origin }) => {
    for (const task of TASKS) {
      const isAsked = ([name]) => (flags.only ?? []).every((only) => new RegExp(only).test(`${task.title}, ${name}`));
      const inputs = Object.entries(task.inputs).filter(isAsked);
      if (inputs.length > 0) rows.push(...(await raceTask(browser, origin, task, inputs)));
    }
  },
);
printTable(['Task', 'Input', 'inferloom, ms', 'Peer', 'Peer, ms', 'Ratio', 'Cosine of the results'], rows);
