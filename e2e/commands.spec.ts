import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

test('the review shows each part of a command, and highlights those that need the decision', async ({
  launch,
}, info) => {
  const app = await launch();
  const cwd = info.outputPath('shop');
  for (const name of ['.git', 'web']) mkdirSync(join(cwd, name), { recursive: true });
  const command =
    'git status --short && cd web && timeout 60 npm test > test.log && git push --force origin main';
  await app.api.proposeAction('host.command.run', { command, cwd });

  const parts = app.page.getByRole('list', { name: 'Parts of the command' });
  await expect(parts.locator('.badge')).toHaveText([
    'Read-only',
    'Read-only',
    'Needs approval',
    'Needs approval',
    'Destructive',
  ]);
  await expect(parts.locator('[data-needs-decision] > .mono')).toHaveText([
    'timeout 60 npm test',
    '> test.log',
    'git push --force origin main',
  ]);
  await expect(app.page.getByRole('button', { name: 'Approve and allow similar' })).toHaveCount(0);
  await inspectScreen(app, 'command-parts');
});
