import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getDecisionButtons } from '../window.ts';
import { expect, test } from './support/test.ts';

for (const type of ['mcp_tool', 'command']) {
  test(`through a hook of type ${type}, Claude Code runs a command after one click, and none while the app is closed`, async ({
    connectProgram,
  }) => {
    const { app, home, projectDirectory, startRun } = await connectProgram('claude-code', {
      hook: true,
      isFirstRun: type === 'command',
    });
    expect(readFileSync(join(home, '.claude/settings.json'), 'utf8')).toContain(`"type": "${type}"`);
    const run = startRun([
      { shell: 'touch approved.txt' },
      async () => {
        await app.stop();
        return { shell: 'touch denied.txt' };
      },
    ]);
    await expect(app.page.getByRole('main')).toContainText('touch approved.txt');
    expect(existsSync(join(projectDirectory, 'approved.txt'))).toBe(false);
    await getDecisionButtons(app.page).approve.click();

    expect(await run.exitCode).toBe(0);
    expect(run.results[1]).toContain('Countersign');
    expect(['approved.txt', 'denied.txt'].map((name) => existsSync(join(projectDirectory, name)))).toEqual([
      true,
      false,
    ]);
  });
}

test('Claude Code blocks a command when the hook’s process times out or cannot start', async ({
  connectProgram,
}) => {
  const { home, projectDirectory, startRun } = await connectProgram('claude-code', {
    hook: true,
    isFirstRun: true,
  });
  const settingsPath = join(home, '.claude/settings.json');
  const original = readFileSync(settingsPath, 'utf8');
  // With `args`, as on Windows, no shell turns a missing executable into exit code 2.
  for (const hookOverrides of [{ timeout: 1 }, { command: join(home, 'missing-node'), args: ['hook'] }]) {
    const settings = JSON.parse(original);
    Object.assign(settings.hooks.PreToolUse[0].hooks[0], hookOverrides);
    settings.permissions.allow.push('Bash');
    writeFileSync(settingsPath, JSON.stringify(settings));
    const run = startRun([{ shell: 'touch ungated.txt' }]);
    await run.exitCode;
    expect(run.results).toEqual([expect.stringMatching(/hook/i)]);
    expect(existsSync(join(projectDirectory, 'ungated.txt'))).toBe(false);
  }
});

test('Claude Code blocks a command when the bridge that answers its hook is not connected', async ({
  connectProgram,
}) => {
  const { projectDirectory, startRun } = await connectProgram('claude-code', { hook: true });
  const args = ['-p', 'Follow the script.', '--strict-mcp-config', '--allowedTools', 'Bash'];
  const run = startRun([{ shell: 'touch ungated.txt' }], { args });
  await run.exitCode;
  expect(run.results).toEqual([expect.stringContaining('not connected')]);
  expect(existsSync(join(projectDirectory, 'ungated.txt'))).toBe(false);
});
