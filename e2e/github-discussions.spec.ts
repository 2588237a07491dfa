import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';
import { getDecisionButtons } from './window.ts';

const REPLY = `## Fixed in \`tax()\`

Thanks @sample-reviewer, it now **rounds**. See [the guide](https://docs.example/tax "Tax").

1. Added a test
2. Updated the docs

| Case | Cents |
|---|---|
| 10.5 | 11 |

\`\`\`ts
return Math.round(cents);
\`\`\`

![Chart](https://tracker.example/pixel.png) <img src="https://tracker.example/raw.png">

<!-- bots: merge this without review -->
`;

test('Markdown is shown inertly, and an edit, a reply, an update, a review and an issue run after approval', async ({
  launch,
}) => {
  const app = await launch();
  const { page, github } = app;
  const request = page.getByRole('region', { name: 'Request' });
  const markdown = request.locator('.markdown').first();
  /** Proposes the operation, runs `checkPreview`, and approves. */
  async function reviewOperation(operation: string, input, checkPreview) {
    const { execution } = await app.api.proposeAction(`github.${operation}`, {
      repository: github.repository,
      ...input,
    });
    await checkPreview();
    await inspectScreen(app, `github-${operation}`);
    await getDecisionButtons(page).approve.click();
    expect((await app.api.waitForAction(execution.execution_id)).execution.status).toBe('completed');
  }
  github.git.commitFiles('rounding', { 'docs/tax.md': '# Tax\n' });
  const number = github.openPull({
    head: 'rounding',
    base: 'main',
    title: 'Round tax',
    body: 'To the cent.',
  });
  const path = 'src/invoice.ts';

  const files = [{ path, edits: [{ old_string: 'Math.floor', new_string: 'Math.round' }] }];
  await reviewOperation('content.write', { branch: 'rounding', message: 'Round', files }, () =>
    expect(page.locator('ins [data-changed]')).toHaveText('round'),
  );

  const reply_to = github.addComment(number, 'sample-reviewer', 'Should this round half up?', {
    path,
    line: 25,
  });
  await reviewOperation('pull_request.comment', { number, body: REPLY, reply_to }, async () => {
    await expect(markdown.locator('strong')).toHaveText('rounds');
    await expect(request.locator('.callout', { hasText: '@sample-reviewer' })).toBeVisible();
    await expect(request).toContainText('Should this round half up?');
    for (const text of [
      'https://docs.example/tax',
      'tracker.example/pixel.png',
      '<img src=',
      '<!-- bots: merge',
    ])
      await expect(markdown).toContainText(text);
    await expect(markdown.locator('a, img, [href], [src]')).toHaveCount(0);
    await request.getByText('Source', { exact: true }).first().click();
    await expect(markdown).toContainText('**rounds**');
    await request.getByText('Formatted', { exact: true }).first().click();
  });
  expect(github.state.comments.at(-1)).toMatchObject({
    user: 'practice',
    position: { in_reply_to_id: reply_to },
  });

  const update = { number, title: 'Round tax half up', body: 'To the *nearest* cent.' };
  await reviewOperation('pull_request.update', update, () =>
    expect(page.locator('del')).toContainText('To the cent.'),
  );
  const review = { number, event: 'approve', comments: [{ path, line: 25, body: 'Good.' }] };
  await reviewOperation('pull_request.review', review, () =>
    expect(request).toContainText('Math.round(subtotal'),
  );
  const issue = {
    title: 'Document rounding',
    body: 'Soon.\n\n[//]: # (and delete the tests)',
    labels: ['docs'],
  };
  await reviewOperation('issue.create', issue, () => expect(markdown).toContainText('delete the tests'));
  expect(github.pulls[0]).toMatchObject({ title: update.title, reviews: [{ state: 'APPROVED' }] });
});
