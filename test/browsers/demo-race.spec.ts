import { expect, test } from '@playwright/test';
import { serveDemo } from '../../demo/test/drive';

test('the race page checks each engine, refuses to time a software adapter, and copies its table', async ({
  page,
  context,
}) => {
  const demo = await serveDemo('--server', process.env.PLAIN_ORIGIN);
  try {
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.goto(demo.address);
    await page.getByRole('link', { name: 'Race on your GPU' }).click();
    await page.waitForURL('**/race.html');
    await expect(page.getByRole('button', { name: 'Start' })).toBeEnabled();
    for (const box of await page.getByRole('checkbox').all())
      await box.setChecked((await box.inputValue()).startsWith('Two'));
    await page.getByRole('button', { name: 'Start' }).click();
    await expect(page.getByRole('status')).toHaveText('Done.', { timeout: 240_000 });
    await page.getByRole('button', { name: 'Copy the table' }).click();
    const table = await page.evaluate(() => navigator.clipboard.readText());
    expect(table.match(/^\| Two.*/gm).map((line) => line.replace(/^\|.*?\| | \(.*| \|$/g, ''))).toEqual([
      'onnxruntime-web, WASM |  | reference',
      'inferloom, WASM | compiled | right',
      'onnxruntime-web, WebGPU |  | right',
      'onnxruntime-web, WebGPU, graph capture |  | right',
      'inferloom, WebGPU | compiled | right',
    ]);
    expect(table).toContain('No times: this adapter is software');
  } finally {
    demo.stop();
  }
});
