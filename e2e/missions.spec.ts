import { createSampleMission } from '../practice/mission-samples.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

const branch = 'agent/guide';

function createWriteInput(repository: string, path: string, content = `# ${path}\n`) {
  return { repository, branch, message: `Write ${path}`, files: [{ path, content }] };
}

function getButton(page, name: string) {
  return page.getByRole('button', { name, exact: true });
}

function openScreen(page, screen: string) {
  return page.getByRole('navigation').getByRole('button', { name: screen }).click();
}

test('one Authorise covers a branch, three writes and a pull request, and the clicked merge completes it', async ({
  launch,
}) => {
  const app = await launch();
  const { page, api } = app;
  const { repository } = app.practice.github;
  const { mission_id } = (await api.sendRequest('POST', '/v1/missions', createSampleMission(repository))).body
    .mission;
  const getMissionStatus = async (wait = 0) =>
    (await api.sendRequest('GET', `/v1/missions/${mission_id}?wait=${wait}`)).body.mission.status;

  await expect(page.getByRole('heading', { name: 'Bring the billing guide up to date' })).toBeVisible();
  await inspectScreen(app, 'mission-pending');
  await getButton(page, 'Authorise').click();
  expect(await getMissionStatus(20)).toBe('active');

  const runUnattended = async (capability: string, input) => {
    const { execution, receipt } = await api.proposeAction(capability, input, { mission_id });
    expect(execution.status).toBe('completed');
    expect((await api.chain(execution.execution_id)).decision.source).toBe('mission_contract');
    return receipt.result;
  };
  const paths = ['docs/tax.md', 'docs/rounding.md', 'docs/faq.md'];
  await runUnattended('github.branch.create', { repository, branch, base: 'main' });
  for (const path of paths) await runUnattended('github.content.write', createWriteInput(repository, path));
  const pull = await runUnattended('github.pull_request.create', {
    repository,
    head: branch,
    base: 'main',
    title: 'Update the guide',
  });

  const outside = await api.sendRequest('POST', '/v1/actions', {
    capability: 'github.content.write',
    input: createWriteInput(repository, 'src/invoice.ts'),
    mission_id,
  });
  expect(outside).toMatchObject({
    status: 403,
    body: { error: { code: 'out_of_bounds', message: expect.stringContaining('"paths"') } },
  });

  const merge = await api.proposeAction(
    'github.pull_request.merge',
    { repository, number: pull.number, expected_head_sha: pull.head_sha },
    { mission_id },
  );
  expect(merge.execution.status).toBe('awaiting_approval');
  expect(await getMissionStatus()).toBe('active');
  await getButton(page, 'Approve').click();
  expect((await api.waitForAction(merge.execution.execution_id)).execution.status).toBe('completed');
  expect(await getMissionStatus()).toBe('completed');
  for (const path of paths) expect(app.github.git.runGit(['show', `main:${path}`])).toBe(`# ${path}`);

  await openScreen(page, 'Missions');
  await expect(page.getByText('Provider evidence met every completion criterion.')).toBeVisible();
  await expect(page.getByRole('meter', { name: 'Writes' })).toHaveAttribute('aria-valuetext', '6 of 20');
  await expect(
    page.locator('.section', { hasText: 'Ran without a click' }).getByRole('listitem'),
  ).toHaveCount(5);
  await inspectScreen(app, 'mission-completed');
});

test('the principal drafts, contains and cancels missions, and previews Enforce', async ({ launch }) => {
  const app = await launch();
  const { page, api } = app;
  const { repository } = app.practice.github;
  const dialog = page.getByRole('dialog');
  app.github.git.commitFiles(branch, { 'docs/start.md': 'Start\n' });

  await test.step('allow more like a waiting write', async () => {
    await api.proposeAction('github.content.write', createWriteInput(repository, 'docs/a.md'), {
      origin: 'scheduled',
    });
    await getButton(page, 'Allow more like this…').click();
    await expect(dialog.getByText('docs/a.md')).toBeVisible();
    await getButton(dialog, 'Edit the terms').click();
    await dialog.getByLabel('Files').fill('docs/**');
    await getButton(dialog, 'Add a pinned file').click();
    await dialog.getByLabel('File', { exact: true }).fill('docs/notice.md');
    await dialog.getByLabel('Exact content').fill('Prices exclude tax.\n');
    await getButton(dialog, 'Add a criterion').click();
    await getButton(dialog, 'Review').click();
    await expect(dialog.getByRole('alert')).toContainText('bounds could show');
    await inspectScreen(app, 'mission-form');
    await getButton(dialog, 'Remove criterion 1').click();
    await getButton(dialog, 'Review').click();
    await dialog.getByText('The exact content of').click();
    await expect(dialog.getByText('Prices exclude tax.')).toBeVisible();
    await inspectScreen(app, 'mission-review');
    await getButton(dialog, 'Authorise').click();
    await expect(dialog).toBeHidden();
  });

  const [{ mission_id, expires_at, capabilities }] = (await api.sendRequest('GET', '/v1/missions')).body
    .missions;
  const child = {
    title: 'Write the tax page',
    expires_at,
    capabilities,
    parent_id: mission_id,
    limits: { model_spend: 100 },
  };
  const childId = (await api.sendRequest('POST', '/v1/missions', child)).body.mission.mission_id;
  const writeInChild = (path: string) =>
    api.proposeAction('github.content.write', createWriteInput(repository, path), { mission_id: childId });
  expect((await writeInChild('docs/b.md')).execution.status).toBe('completed');
  await api.sendRequest('POST', `/v1/missions/${childId}/spend/record`, { units: 130 });

  await test.step('contain, lift and cancel the tree', async () => {
    await openScreen(page, 'Missions');
    await getButton(page, 'Contain').click();
    await page.getByRole('option', { name: child.title }).click();
    await expect(page.getByText('A mission above it is contained')).toBeVisible();
    await expect(page.getByText('30 over the limit')).toBeVisible();
    await expect(writeInChild('docs/c.md')).rejects.toMatchObject({ code: 'mission_contained' });
    await inspectScreen(app, 'mission-contained');
    await getButton(page, 'its parent').click();
    await getButton(page, 'Lift containment').click();
    await getButton(page, 'Cancel mission…').click();
    await getButton(dialog, 'Cancel the mission').click();
    await expect(page.getByRole('option', { name: 'Cancelled' })).toHaveCount(2);
  });

  await test.step('draft an internal mission in the form', async () => {
    await getButton(page, 'New mission…').click();
    await dialog.getByLabel('Title').fill('Plan the release');
    await getButton(dialog, 'Review').click();
    await getButton(dialog, 'Authorise').click();
    await expect(page.getByRole('heading', { name: 'Plan the release' })).toBeVisible();
  });

  await test.step('extend the internal tools, switch to Enforce and read Coverage', async () => {
    await getButton(page, 'Internal tools').click();
    await page.getByLabel('Tool', { exact: true }).selectOption('host.tool.call');
    await getButton(page, 'Add to the table').click();
    await expect(getButton(page, 'Remove host.tool.call')).toBeVisible();
    await inspectScreen(app, 'mission-internal-tools');

    await page.getByRole('button', { name: 'Outside a mission' }).click();
    await inspectScreen(app, 'mission-mode');
    await page.getByRole('radio', { name: /^Enforce/ }).click();
    await expect(dialog.getByRole('row', { name: 'github.content.write' })).toContainText('Scheduled');
    expect(await app.callChannel('missions.mode', undefined)).toBe('observe');
    await getButton(dialog, 'Switch to Enforce').click();
    await expect(page.getByRole('radio', { name: /^Enforce/ })).toBeChecked();

    await getButton(page, 'Coverage').click();
    await expect(page.getByRole('row', { name: 'Send email' })).toContainText(/Refused\s*Within bounds/);
    await inspectScreen(app, 'mission-coverage');
  });
});
