// Naming, renaming and deleting, and taking each back. It starts with nobody in the list.
import { readFileSync } from 'node:fs';
import { test } from '@playwright/test';
import { button, expect, people, photo, refusal } from './checks';
import { drop, faceNamed, giveName } from './drive';

const names = (page) => people(page).locator('.name');

async function importText(page, text: string) {
  await page.setInputFiles('#import-file', { name: 'list.json', mimeType: 'text/plain', buffer: Buffer.from(text) });
}

async function rename(page, from: string, to: string) {
  // Unlike a click, a key does not wait for the last dialog to close.
  await expect(page.getByRole('dialog')).toBeHidden();
  await button(page, `Rename ${from}`).press('Enter');
  await page.keyboard.insertText(to);
  await page.keyboard.press('Enter');
}

/** Writes a person as an earlier version of the page would have. */
function storeCopy({ of, name }) {
  return new Promise((resolve) => {
    indexedDB.open('inferloom-gallery:people').onsuccess = ({ target: { result: database } }) => {
      const store = database.transaction('people', 'readwrite').objectStore('people');
      store.get(of).onsuccess = ({ target: { result } }) => store.put({ ...result, name });
      store.transaction.oncomplete = () => resolve(database.close());
    };
  });
}

export async function checkPeople(page) {
  const input = page.getByLabel('Name', { exact: true });

  await test.step('a wrong name is undone, from a message that is on the screen', async () => {
    await drop(page, await photo('together'));
    await expect(page.getByText('2 faces')).toBeVisible();
    await giveName(page, faceNamed(page, 'Unknown').first(), 'Eve');
    await expect(page.getByText('Remembered Eve.')).toBeInViewport({ ratio: 1 });
    await button(page, 'Undo').click();
    await expect(faceNamed(page, 'Unknown')).toHaveCount(2);
    await expect(people(page)).toHaveCount(0);
  });

  await test.step('names that differ by case or an invisible character are one person', async () => {
    await giveName(page, faceNamed(page, 'Unknown').first(), '\u200b');
    await expect(refusal(page)).toHaveText('Type a name.');
    await input.fill('Ada');
    await page.keyboard.press('Enter');
    await expect(faceNamed(page, 'Ada')).toBeFocused();
    await giveName(page, faceNamed(page, 'Unknown'), '\u202eA\u200bD\ufeffA');
    await expect(people(page)).toHaveText([/Ada2 views/]);
  });

  await test.step('a face that got the wrong person’s name is forgotten, and that person is not', async () => {
    await faceNamed(page, 'Ada').click();
    await button(page, 'Forget this face').click();
    await expect(people(page)).toHaveText([/Ada1 view/]);
    await button(page, 'Undo forgetting a face of Ada').click();
    await expect(people(page)).toHaveText([/Ada2 views/]);
    await button(page, 'Undo naming Ada').click();
    await expect(people(page)).toHaveText([/Ada1 view/]);
  });

  await test.step('a refusal, and the leave to insist, go when the name is changed', async () => {
    await faceNamed(page, 'Ada').dblclick();
    await expect(input, 'a double click leaves the focus in the field').toBeFocused();
    await page.keyboard.insertText('Twin');
    await button(page, 'Remember').click();
    await expect(button(page, 'Yes, someone else')).toBeVisible();
    await expect(input).toBeFocused();
    await page.keyboard.type('s');
    await expect(refusal(page)).toBeEmpty();
    await expect(button(page, 'Yes, someone else')).toBeHidden();
    await page.keyboard.press('Escape');
    await expect(faceNamed(page, 'Ada')).toBeFocused();
  });

  await test.step('a person is renamed by keyboard, and merged only on being asked', async () => {
    await giveName(page, faceNamed(page, 'Unknown'), 'bob');
    await rename(page, 'bob', 'Bob');
    await expect(button(page, 'Rename Bob')).toBeFocused();
    await expect(faceNamed(page, 'Bob')).toBeVisible();
    await rename(page, 'Bob', 'ADA');
    await expect(refusal(page)).toContainText('Ada is in the list already.');
    await button(page, 'Merge').click();
    await expect(people(page)).toHaveText([/Ada2 views/]);
    await expect(button(page, 'Rename Ada')).toBeFocused();
    await button(page, 'Undo merging Bob').click();
    await expect(names(page)).toHaveText(['Ada', 'Bob']);
  });

  await test.step('an import joins names that read the same, and the list is in a dictionary’s order', async () => {
    await importText(page, '{"people": 1}');
    await expect(page.locator('#news')).toHaveText(
      /^list.json is not a list of people.*Choose a file that Export made/,
    );
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
    const data = JSON.parse(readFileSync(await download.path(), 'utf8'));
    const copies = ['Zoe', 'Émile', 'carl 10', 'carl 9', 'ZOE', 'BO\u00adB', 'Carl\t9'];
    await importText(page, JSON.stringify({ ...data, people: copies.map((name) => ({ ...data.people[1], name })) }));
    await expect(names(page)).toHaveText(['Ada', 'Bob', 'carl 9', 'carl 10', 'Émile', /^zoe$/i]);
    await expect(page.locator('#news')).toContainText('now one person');
  });

  await test.step('a double click deletes one person, and every deletion can be undone', async () => {
    await button(page, 'Delete carl 9').hover();
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      // The next row is now under the pointer.
      await expect(button(page, 'Delete carl 9')).toBeHidden();
    }
    await expect(button(page, 'Delete carl 10')).not.toBeFocused();
    await button(page, 'Delete Émile').press('Enter');
    await expect(names(page)).toHaveText(['Ada', 'Bob', 'carl 10', /^zoe$/i]);
    for (const last of ['deleting Émile', 'deleting carl 9']) await button(page, `Undo ${last}`).press('Enter');
    await expect(people(page)).toHaveCount(6);
    await button(page, 'Undo importing list.json').press('Enter');
    await expect(names(page)).toHaveText(['Ada', 'Bob']);
  });

  await test.step('people who were stored twice are one after a reload', async () => {
    for (const name of ['ada', 'Bob\u200b'])
      await page.evaluate(storeCopy, { of: name === 'ada' ? 'Ada' : 'Bob', name });
    await page.reload();
    await expect(page.locator('#news')).toContainText('now one person: Ada, Bob.');
    await expect(names(page)).toHaveText(['Ada', 'Bob']);
    await button(page, 'Undo merging names').press('Enter');
    await expect(people(page)).toHaveCount(4);
  });
}
