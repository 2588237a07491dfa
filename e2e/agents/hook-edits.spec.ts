/** The diff that the hook predicts must be the edit that the real Claude Code makes. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/test.ts';

const FILES = {
  'crlf.txt': 'a\r\nb\r\nc\r\n',
  'bom.txt': '\ufeffa\r\nb\r\nc',
  'mostly-crlf.txt': 'a\r\nb\r\nc\nd\r\n',
  'mostly-lf.txt': 'a\nb\nc\r\nd\n',
};

test('an edit of a file with CRLF line endings is saved as it was reviewed', async ({ connectProgram }) => {
  const { app, projectDirectory, startRun } = await connectProgram('claude-code', { hook: true });
  const steps = Object.entries(FILES).flatMap(([name, content]) => {
    const file_path = join(projectDirectory, name);
    writeFileSync(file_path, content);
    return [
      { tool: 'Read', input: { file_path } },
      { tool: 'Edit', input: { file_path, old_string: 'a\nb', new_string: 'x\ny\nz' } },
    ];
  });
  const run = startRun(steps);
  const reviewed = {};
  for (const name of Object.keys(FILES)) {
    const findRequest = async () =>
      (await app.callChannel('actions.inbox')).find(({ target }) => target.endsWith(`/${name}`));
    await expect.poll(findRequest, { timeout: 60_000 }).toBeDefined();
    const { id, input_hash } = (await findRequest())!;
    reviewed[name] = (await app.callChannel('actions.detail', { id })).restored_input?.after;
    await app.callChannel('actions.approve', { actions: [{ id, input_hash }] });
  }
  expect(await run.exitCode).toBe(0);
  const saved = Object.keys(FILES).map((name) => [name, readFileSync(join(projectDirectory, name), 'utf8')]);
  expect(reviewed).toEqual(Object.fromEntries(saved));
});
