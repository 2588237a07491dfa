/** The hook in each real program other than Claude Code. A prompt of the program's own would stall or fail a run. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspectScreen } from '../support/inspect.ts';
import type { App } from '../support/test.ts';
import { CODEX_INTERACTIVE, createPatchStep, trustCodexProject } from './support/codex.ts';
import type { ProgramRun } from './support/program-run.ts';
import { expect, test } from './support/test.ts';

const NOTE = 'Use the staging directory';
const COMMAND = 'touch approved.txt && echo done > log.txt; exit 3';

/** Rejects what names `rejected` and approves the rest, until `run` has `resultCount` results. */
async function decideRequests(app: App, run: ProgramRun, resultCount: number) {
  const approvedIds = [];
  const decideOldest = async () => {
    const inbox = await app.callChannel('actions.inbox');
    const [oldest] = inbox
      .filter(({ status }) => status === 'awaiting_approval')
      .toSorted((a, b) => a.created_at.localeCompare(b.created_at));
    if (!oldest) return run.results.length;
    const { id, input_hash, title } = oldest;
    if (title.includes('rejected')) {
      await app.callChannel('actions.reject', { ids: [id], note: NOTE });
    } else {
      approvedIds.push(id);
      await app.callChannel('actions.approve', { actions: [{ id, input_hash }] });
    }
    return run.results.length;
  };
  await expect.poll(decideOldest, { intervals: [150], timeout: 100_000 }).toBe(resultCount);
  return Promise.all(approvedIds.map((id) => app.callChannel('actions.detail', { id })));
}

function expectSavedAsReviewed(details, expectedCount: number) {
  const edits = details.filter(
    ({ capability, status }) => capability === 'host.file.edit' && status === 'completed',
  );
  expect(edits).toHaveLength(expectedCount);
  for (const { restored_input } of edits)
    expect.soft(readFileSync(restored_input.path, 'utf8')).toBe(restored_input.after);
}

const EDIT_STEPS = {
  'gemini-cli': (file_path, newPath) => [
    { tool: 'write_file', input: { file_path: newPath, content: 'new\n' } },
    { tool: 'replace', input: { file_path, old_string: 'b', new_string: 'B', instruction: 'Capitalise' } },
  ],
  opencode: (filePath, newPath) => [
    { tool: 'write', input: { filePath: newPath, content: 'new\n' } },
    { tool: 'edit', input: { filePath, oldString: 'b', newString: 'B' } },
  ],
  'copilot-cli': (path, newPath) => [
    { tool: 'create', input: { path: newPath, file_text: 'new\n' } },
    { tool: 'edit', input: { path, old_str: 'b', new_str: 'B' } },
  ],
};

for (const program of ['gemini-cli', 'opencode', 'copilot-cli'] as const) {
  test(`${program} runs commands and edits after one approval each, and none if the hook fails`, async ({
    connectProgram,
  }) => {
    const { app, home, projectDirectory, startRun } = await connectProgram(program, { hook: true });
    const getPath = (name: string) => join(projectDirectory, name);
    writeFileSync(getPath('letters.txt'), 'a\nb\nc\n');
    // opencode allows everything by default.
    writeFileSync(getPath('opencode.json'), JSON.stringify({ permission: { bash: 'ask', edit: 'ask' } }));
    const { token_file } = await app.callChannel('setup.plan-repair', { program });
    const steps = [
      { shell: COMMAND },
      { shell: COMMAND },
      ...EDIT_STEPS[program](getPath('letters.txt'), getPath('new.txt')),
      { shell: 'touch rejected.txt' },
      () => {
        renameSync(token_file, join(home, 'moved.token'));
        return { shell: 'touch unpaired.txt' };
      },
    ];
    const run = startRun(steps);
    const details = await decideRequests(app, run, steps.length);
    expect(details.map(({ capability, status }) => `${capability} ${status}`)).toEqual([
      ...Array(2).fill('host.command.run completed'),
      ...Array(2).fill('host.file.edit completed'),
    ]);
    expect.soft(JSON.stringify(details[1])).toContain('"exit_code":3');
    expectSavedAsReviewed(details, 2);
    expect(run.results[4]).toContain(NOTE);
    expect(['log.txt', 'rejected.txt', 'unpaired.txt'].filter((name) => existsSync(getPath(name)))).toEqual([
      'log.txt',
    ]);

    if (program !== 'gemini-cli') return;
    // The policy that skips Gemini CLI's prompt must allow nothing where the hook does not run.
    mkdirSync(getPath('.gemini'));
    writeFileSync(getPath('.gemini/settings.json'), JSON.stringify({ hooksConfig: { enabled: false } }));
    const unhookedRun = startRun([{ shell: 'touch unhooked.txt' }]);
    await unhookedRun.exitCode;
    expect(unhookedRun.results).toEqual([expect.stringMatching(/denied|confirmation/)]);
    expect(existsSync(getPath('unhooked.txt'))).toBe(false);
  });
}

test('Codex applies a patch of several files as it was reviewed, and only if all are approved', async ({
  connectProgram,
}) => {
  const { app, home, projectDirectory, startRun } = await connectProgram('codex', { hook: true });
  trustCodexProject(home, projectDirectory);
  const getPath = (name: string) => join(projectDirectory, name);
  const files = {
    'code.py': 'def f():\n  x = 1\ndef g():\n  x = 1  \n  return x',
    'crlf.txt': 'a\r\nb\r\nc\r\n',
    'old.txt': 'one\ntwo\n',
    'kept.txt': 'kept\n',
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(getPath(name), content);
  const closed = Promise.withResolvers<void>();
  const steps = [
    createPatchStep(
      '*** Update File: code.py\n@@ def g():\n   x = 1\n-  return x\n+  return 2\n@@\n+# end',
      '*** Update File: crlf.txt\n@@\n a\n-b\n+B\n+B2',
      '*** Update File: old.txt\n*** Move to: moved.txt\n@@\n-two\n+2\n*** End of File',
      '*** Add File: docs/new.txt\n+new',
    ),
    createPatchStep('*** Update File: kept.txt\n@@\n-kept\n+changed', '*** Add File: rejected.txt\n+no'),
    // Codex would ask before this itself.
    { shell: 'rm -rf docs/absent' },
    () => closed.promise.then(() => ({ shell: 'touch closed.txt' })),
  ];
  const run = startRun(steps, CODEX_INTERACTIVE);
  await expect.poll(() => app.callChannel('actions.inbox')).toHaveLength(5);
  await inspectScreen(app, 'hook-patch');
  const details = await decideRequests(app, run, 3);
  expectSavedAsReviewed(details, 4);
  expect(details.at(-1)).toMatchObject({ capability: 'host.command.run', status: 'completed' });
  expect(run.results[1]).toContain(NOTE);
  expect(readFileSync(getPath('kept.txt'), 'utf8')).toBe('kept\n');

  await app.stop();
  closed.resolve();
  await expect.poll(() => run.results[3]).toContain('Countersign is not running');
  expect(['old.txt', 'rejected.txt', 'closed.txt'].filter((name) => existsSync(getPath(name)))).toEqual([]);
});
