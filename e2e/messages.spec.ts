import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { resizeWindow } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { openScreen, proposeEmail } from './window.ts';

const SECRET = 'Wd4Hn8KAq2Ys6Bv0Xe3Jt';

test('a chain is saved without its secret, and its message covers no row and offers the content', async ({
  launch,
}) => {
  const app = await launch();
  const { page } = app;
  await resizeWindow(app, 800, 600);
  const id = await proposeEmail(app, 'Staging', { body: `The token for staging is ${SECRET}.` });
  const { input_hash } = await app.callChannel('actions.detail', { id });
  await app.callChannel('actions.approve', { actions: [{ id, input_hash }] });
  await app.api.waitForAction(id);

  const path = join(createTemporaryHome(), 'chain.json');
  await app.stubFileDialogs(path);
  await openScreen(page, 'History');
  await page.getByRole('option', { name: /Staging/ }).click();
  await page.getByRole('button', { name: 'Save chain…' }).click();
  const saveWithContent = page.getByRole('button', { name: 'Save with its content…' });
  await expect(saveWithContent).toBeVisible();
  expect(readFileSync(path, 'utf8')).not.toContain(SECRET);

  await expect(async () => {
    const list = await page.getByRole('listbox').boundingBox();
    expect(list.y + list.height).toBeLessThanOrEqual((await page.getByRole('log').boundingBox()).y);
  }).toPass();

  await saveWithContent.click();
  await expect.poll(() => readFileSync(path, 'utf8')).toContain(SECRET);
});
