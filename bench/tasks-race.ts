import { cosine } from '../test/oracles/vision/tools';
import { flags } from './arena';
import { FOLDER } from './tasks-files';
import { bundle, takeTurns } from './turns';

/** One preset and its peer, on the same weights. */
export interface Task {
  title: string;
  peer: string;
  /**
   * A script of bench/ that a page imports. Its `ours` and `peer` each take the settings, with `threads` and `backend`,
   * and give a function from an input to the numbers of its result.
   */
  script: string;
  /** Gets the files that the script needs, and gives its settings. */
  prepare(): Promise<object>;
  /** By the name of their row. They go to the page as JSON. */
  inputs: Record<string, unknown>;
  /** How near the two results must be. */
  leastCosine: number;
}

export const bundlePage = () => bundle('tasks-page.ts', FOLDER);

async function openPage(browser, origin) {
  const page = await browser.newPage();
  await page.goto(`${origin}/bench/page.html`);
  await page.addScriptTag({ url: `/${FOLDER}/tasks-page.js`, type: 'module' });
  const call = (method, argument) => page.evaluate(([name, given]) => window.task[name](given), [method, argument]);
  return { call, close: () => page.close() };
}

/** A row of the table for each input. */
export async function raceTask(browser, origin, task: Task, inputs: [string, unknown][]) {
  const settings = { ...(await task.prepare()), threads: Number(flags.threads), backend: flags.backend };
  const pages = [await openPage(browser, origin), await openPage(browser, origin)];
  for (const [index, side] of ['ours', 'peer'].entries())
    await pages[index].call('open', { script: `/bench/${task.script}`, side, settings });

  const rows = [];
  for (const [name, input] of inputs) {
    const agreement = cosine(await pages[0].call('use', input), await pages[1].call('use', input));
    if (!(agreement >= task.leastCosine))
      throw new Error(`${task.title}, ${name}: the results agree only to a cosine of ${agreement}.`);
    const [ours, theirs] = await takeTurns(pages);
    const ratio = `${(theirs / ours).toFixed(2)}×`;
    rows.push([task.title, name, ours.toFixed(1), task.peer, theirs.toFixed(1), ratio, agreement.toFixed(5)]);
  }
  for (const page of pages) await page.close();
  return rows;
}
