import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons, openScreen, proposeEmail } from './window.ts';

test('a preview stays current, hides no content and raises no false warning', async ({ launch }) => {
  const app = await launch();
  const { page } = app;
  const withdrawAction = (id) => app.api.sendRequest('DELETE', `/v1/actions/${id}`);

  await test.step('a displayed duplicate is flagged once the original has been sent', async () => {
    const [first, second] = [await proposeEmail(app, 'Twin'), await proposeEmail(app, 'Twin')];
    const flags = page.getByRole('list', { name: 'What is unusual' });
    await page.getByRole('option').last().click();
    await expect(flags).toContainText('is already open');
    app.mail.faults.holdReply = true;
    const { input_hash } = await app.callChannel('actions.detail', { id: first });
    await app.callChannel('actions.approve', { actions: [{ id: first, input_hash }] });
    await app.mail.waitForHeldReply();
    app.mail.releaseReplies();
    await expect(flags).toContainText('already sent');
    await expect(page.getByRole('option')).not.toContainText('already open');
    await withdrawAction(second);
  });

  await test.step('the end of a command and of a description stays in sight', async () => {
    const padWithBlankLines = (start, end) => start + '\n'.repeat(401) + end;
    const { repository } = app.practice.github;
    app.github.git.commitFiles('price', { 'price.md': '900\n' });
    const pull = {
      repository,
      head: 'price',
      base: 'main',
      title: 'Price',
      body: padWithBlankLines('Thanks!', 'We accept'),
    };
    for (const [capability, input, end] of [
      ['host.command.run', { command: padWithBlankLines('ls', 'rm -r build'), cwd: '/srv' }, 'rm -r build'],
      ['github.pull_request.create', pull, 'We accept'],
    ] as const) {
      const { execution } = await app.api.proposeAction(capability, input);
      await expect(page.getByText(end, { exact: true }).first()).toBeInViewport();
      await expect(page.getByText('400 blank lines', { exact: true })).toBeVisible();
      await inspectScreen(app, `blank-run-${capability}`);
      await withdrawAction(execution.execution_id);
    }
  });

  await test.step("a merge's checks are read again when it comes back on screen", async () => {
    const { github } = app;
    const expected_head_sha = github.git.getHead('price');
    const number = github.openPull({ head: 'price', base: 'main', title: 'Price' });
    const merge = { repository: github.repository, number, expected_head_sha };
    const { execution } = await app.api.proposeAction('github.pull_request.merge', merge);
    await expect(page.getByRole('heading', { name: /^Reviews and checks at \w+$/ })).toBeVisible();
    github.addReview(number, 'sample-reviewer', 'CHANGES_REQUESTED');
    await openScreen(page, 'History');
    await openScreen(page, 'Inbox');
    await expect(page.locator('.callout', { hasText: 'This would not merge now' })).toHaveCount(1);
    await withdrawAction(execution.execution_id);
  });

  await test.step('ordinary HTML is drawn whole, with no warning', async () => {
    const frame = page.frameLocator('iframe[title="HTML version"]');
    const introHtml = '<p>Dear Dana,</p><p><a href="https://files.example/1">report.pdf</a></p>';
    for (const [index, html] of [
      `${introHtml}<p><st1:place>Lisbon</st1:place> <x-price>last</x-price></p>`,
      `<style>html, body { height: 100%; overflow-x: hidden }</style>${introHtml}<p>The last</p>`,
      `<div style="height: 100vh; overflow: auto">${introHtml}<p>At last</p></div>`,
    ].entries()) {
      const id = await proposeEmail(app, `Page ${index}`, { html });
      await expect(page.getByRole('heading', { name: `Page ${index}` })).toBeVisible();
      await expect(getDecisionButtons(page).approve).toBeEnabled();
      const [last, box] = [
        await frame.getByText('last').boundingBox(),
        await page.locator('iframe').boundingBox(),
      ];
      expect(last.y + last.height).toBeLessThanOrEqual(box.y + box.height);
      await expect(page.getByText(/does not show|Not where its text says/)).toHaveCount(0);
      await inspectScreen(app, `html-ordinary-${index}`);
      await withdrawAction(id);
    }
  });
});
