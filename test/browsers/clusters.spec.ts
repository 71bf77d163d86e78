import { expect } from '@playwright/test';
import { startFront } from '../install/examples/front';
import { test } from '../support/in-page';

test('clusters run in a worker under a strict CSP, and are fetched only when opened', async ({ page }) => {
  const front = await startFront(Number(new URL(process.env.PLAIN_ORIGIN).port), { isolated: false });
  const fetched = () => front.requests.filter((path) => path.includes('cluster')).sort();
  try {
    await page.goto(`${front.origin}/test/conformance/page.html`);
    await page.evaluate("import('/dist/web/gallery.js').then((gallery) => void (window.gallery = gallery))");
    expect(fetched()).toEqual([]);
    const found = await page.evaluate(async () => {
      const faceOf = (id, axis) => ({
        id,
        space: 'sface',
        embedding: Array.from({ length: 128 }, (_, i) => +(i === axis)),
      });
      const first = await gallery.openClusters();
      // Enough for the approximate search.
      await first.add(Array.from({ length: 4200 }, (_, id) => faceOf(id, id % 3)));
      const apart = await first.split([0, 3]);
      const again = await gallery.openClusters({ saved: JSON.parse(JSON.stringify(await first.save())) });
      await first.close();
      const { clusters } = await again.add([faceOf('b', 1), faceOf('d', 3)]);
      const sizes = (await again.list()).map(({ faces }) => faces.length);
      const codes = await Promise.all([first.list(), again.merge(1, 9)].map((call) => call.catch(({ code }) => code)));
      await again.close();
      return { apart, clusters, sizes, codes };
    });
    expect(found).toEqual({
      apart: 4,
      clusters: [2, 5],
      sizes: [1401, 1400, 1398, 2, 1],
      codes: ['disposed', 'not-found'],
    });
    expect([...new Set(fetched())]).toEqual(['/dist/assets/web-clusters-handle.js', '/dist/web/cluster-worker.js']);
  } finally {
    front.close();
  }
});
