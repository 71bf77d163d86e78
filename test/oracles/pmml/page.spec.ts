import { expect } from '@playwright/test';
import { test } from '../../support/in-page';
import { KEPT } from './kept';
import { differences } from './rows';

async function scoreInPage({ create }, { xml, rows }) {
  const pipeline = await create({
    inputs: { rows: 'json' },
    models: { model: { source: new TextEncoder().encode(xml) } },
    steps: { scored: { use: 'table.score', with: { model: 'model', keepRejected: true }, in: { rows: 'rows' } } },
    outputs: { results: 'scored.rows' },
  });
  const { results } = await pipeline.run({ rows });
  await pipeline.dispose();
  return results;
}

test("a page gives JPMML's results, as Node does", async ({ inPage, consoleLines }) => {
  for (const { name, xml, rows, recorded } of KEPT.filter((each) => /trees|kind|expressions/.test(each.name)))
    expect(differences(await inPage(scoreInPage, { xml, rows }), recorded(), rows, 1e-11), name).toEqual([]);
  expect(consoleLines).toEqual([]);
});
