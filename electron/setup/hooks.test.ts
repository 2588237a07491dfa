import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { matchRefusal, startSetup, writeFile } from './testing/setup.ts';

const HOOK_FILES = {
  codex: '.codex/hooks.json',
  'copilot-cli': '.copilot/hooks/SERVER.json',
  cursor: '.cursor/hooks.json',
  'gemini-cli': '.gemini/policies/SERVER.toml',
  opencode: '.config/opencode/plugins/SERVER.js',
};

test.each(Object.entries(HOOK_FILES))(
  'the hook of %s is written, repaired and removed',
  async (program, file) => {
    const { setup, home, serverName, applySetup, getState } = await startSetup(program);
    const path = join(home, file.replace('SERVER', serverName));
    expect(setup.previewSetup({ program, hook: false }).hook_limits).toEqual([]);
    expect(setup.previewSetup({ program, hook: true }).hook_limits).not.toEqual([]);
    applySetup(true);
    expect(getState()).toMatchObject({ hook: true, problem: null });
    const written = readFileSync(path, 'utf8');
    setup.repairSetup(program);
    expect(readFileSync(path, 'utf8')).toBe(written);

    rmSync(path);
    expect(getState().problem).toBe('entry_missing');
    setup.repairSetup(program);
    expect(readFileSync(path, 'utf8')).toBe(written);
    const { files } = getState();
    setup.undoSetup(program);
    expect(files.filter(existsSync)).toEqual([]);
  },
);

test('Codex’s existing hooks keep their indexes, under which they are trusted', async () => {
  const { home, applySetup } = await startSetup('codex');
  const path = join(home, HOOK_FILES.codex);
  const existing = { hooks: [{ type: 'command', command: 'lint' }] };
  writeFile(path, JSON.stringify({ hooks: { PreToolUse: [existing] } }));
  applySetup(true);
  expect(JSON.parse(readFileSync(path, 'utf8')).hooks.PreToolUse).toMatchObject([
    existing,
    { hooks: [{ onFailure: 'block' }] },
  ]);
});

test('someone else’s plugin with our file name is not overwritten', async () => {
  const { home, serverName, applySetup } = await startSetup('opencode');
  const path = join(home, HOOK_FILES.opencode.replace('SERVER', serverName));
  writeFile(path, 'export {};');
  expect(() => applySetup(true)).toThrow(matchRefusal('config_unusable'));
  expect(readFileSync(path, 'utf8')).toBe('export {};');
});

test.each([
  [{ firstStartVersion: '2.1.200', lastReleaseNotesSeen: '2.1.295' }, 'mcp_tool'],
  [{ firstStartVersion: '2.10.0' }, 'mcp_tool'],
  [{ firstStartVersion: '2.1.361', lastReleaseNotesSeen: '2.1.99' }, 'command'],
  [{ lastReleaseNotesSeen: 'unknown' }, 'command'],
  [{}, 'command'],
])('Claude Code with the state %j gets a hook of type %s', async (state, type) => {
  const { setup, path, settingsPath, applySetup, getState } = await startSetup(
    'claude-code',
    JSON.stringify(state),
  );
  const listTypes = () =>
    JSON.parse(readFileSync(settingsPath, 'utf8')).hooks.PreToolUse.map(({ hooks }) => hooks[0].type);
  applySetup(true);
  expect(listTypes()).toEqual([type]);

  writeFile(
    path,
    JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), lastReleaseNotesSeen: '3.0.0' }),
  );
  expect(getState().problem).toBeNull();
  setup.repairSetup('claude-code');
  expect(listTypes()).toEqual(['mcp_tool']);
  setup.undoSetup('claude-code');
  expect(existsSync(settingsPath)).toBe(false);
});
