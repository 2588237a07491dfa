import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EVERY_GRANT } from '../workspace/testing/harness.ts';
import { readConfigData } from './config-file.ts';
import { matchRefusal, SERVER_FILES, startSetup, writeFile } from './testing/setup.ts';
import olderSetups from './testing/setups-34b45ea.json' with { type: 'json' };

/** Restores the record and the files that commit 34b45ea wrote for `program`. */
async function startWithOlderSetup(program) {
  const context = await startSetup(program);
  const { vault, agents } = context.harness.workspace;
  const root = context.harness.home;
  const home = join(root, 'home');
  const cli = { command: join(root, 'node'), args: [join(root, 'main.js')] };
  const fixture = JSON.stringify(olderSetups[program]).replaceAll('/ROOT/workspace', '/ROOT');
  const { changes, files } = JSON.parse(fixture.replaceAll('/ROOT', root.replaceAll('\\', '/')));
  const { agent, token } = agents.createAgent('Coder', EVERY_GRANT);
  vault.openRecordSet('agent-setup').put(program, { agent_id: agent.id, changes });
  writeFile(join(root, 'tokens', `${program}.token`), token);
  for (const path of [cli.command, ...cli.args]) writeFile(path, '');
  for (const [path, text] of Object.entries(files)) writeFile(path, text);
  const setup = context.createSetup({ home, platform: 'linux' }, cli);
  return { setup, home, cli, agent, paths: Object.keys(files), getState: () => context.getState(setup) };
}

test.each(['claude-code', 'codex', 'vscode'])(
  '%s: an older configuration is repaired to equal a new one, with the same agent',
  async (program) => {
    const { setup, agent, paths, getState } = await startWithOlderSetup(program);
    const { hook } = getState();
    expect([getState().problem, setup.listStalePrograms()]).toEqual(['outdated', [program]]);
    setup.repairSetup(program);
    expect(getState()).toMatchObject({ problem: null, agent_id: agent.id, hook });
    const { files } = getState();
    const repaired = files.map(readConfigData);

    setup.undoSetup(program);
    expect([...paths, ...files].filter(existsSync)).toEqual([]);
    setup.applySetup({ program, hook }, 'Coder', EVERY_GRANT);
    expect(files.map(readConfigData)).toEqual(repaired);
  },
);

test('an older configuration that is still right needs no repair until its runtime is gone', async () => {
  const { cli, getState } = await startWithOlderSetup('cursor');
  expect(getState().problem).toBeNull();
  rmSync(cli.command);
  expect(getState().problem).toBe('command_missing');
});

test('an older configuration can be undone without a repair', async () => {
  const { setup, paths } = await startWithOlderSetup('claude-code');
  setup.undoSetup('claude-code');
  expect(paths.filter(existsSync)).toEqual([]);
});

test('a repair keeps the tools that the user added to the matcher, and adds the new ones', async () => {
  const { setup, paths } = await startWithOlderSetup('claude-code');
  writeFile(
    paths[1],
    readFileSync(paths[1], 'utf8').replaceAll('|MultiEdit|Write|NotebookEdit', '|WebFetch'),
  );
  setup.repairSetup('claude-code');
  expect(readConfigData(paths[1]).hooks.PreToolUse).toMatchObject([
    { matcher: 'Bash|Edit|WebFetch|PowerShell|Monitor', hooks: [{ onFailure: 'block' }] },
  ]);
});

test('a repair keeps the settings that the user added to our entry, without showing or storing them', async () => {
  const { harness, createSetup, cli, path, serverName, readText, readServers, applySetup } =
    await startSetup('codex');
  applySetup();
  writeFile(path, `${readText()}enabled = false\n[mcp_servers.${serverName}.env]\nKEY = "hunter2"\n`);
  const setup = createSetup({}, { ...cli, args: [import.meta.filename] });
  expect(JSON.stringify(setup.previewRepair('codex'))).not.toContain('hunter2');
  setup.repairSetup('codex');
  expect(readServers()[serverName]).toMatchObject({ enabled: false, env: { KEY: 'hunter2' } });
  expect(readServers()[serverName].args[0]).toBe(import.meta.filename);
  expect(JSON.stringify(harness.workspace.vault.openRecordSet('agent-setup').all())).not.toContain('hunter2');
});

test.each(Object.keys(SERVER_FILES))('%s: a moved installation is noticed and repaired', async (program) => {
  const original = program === 'codex' ? '# Mine\n' : '{ "mine": 1 } // Mine\n';
  const { createSetup, cli, readText, applySetup, getState } = await startSetup(program, original);
  applySetup(true);
  rmSync(cli.args[0]);
  const setup = createSetup({}, { ...cli, args: [import.meta.filename] });
  expect(getState(setup).problem).toBe('command_missing');
  setup.repairSetup(program);
  expect(getState(setup).problem).toBeNull();
  expect(JSON.stringify(getState(setup).files.map(readConfigData))).not.toContain('install dir');
  setup.undoSetup(program);
  expect(readText()).toBe(original);
});

test('a lost entry is written again, and an invalid file stops the repair before any change', async () => {
  const { setup, path, settingsPath, serverName, readServers, applySetup, getState } =
    await startSetup('claude-code');
  applySetup(true);
  const settings = readFileSync(settingsPath, 'utf8');
  writeFile(path, '{"broken":');
  expect(getState().problem).toBe('entry_missing');
  expect(() => setup.repairSetup('claude-code')).toThrow(matchRefusal('config_unusable'));
  expect(readFileSync(settingsPath, 'utf8')).toBe(settings);
  writeFile(path, '{"runs": 3}');
  setup.repairSetup('claude-code');
  expect([Object.keys(readServers()), getState().problem]).toEqual([[serverName], null]);
});

test('a lost token file is repaired with a new agent that has the same name, grants and status', async () => {
  const { harness, setup, applySetup, getState } = await startSetup('cursor');
  const { agents } = harness.workspace;
  applySetup();
  const previousId = getState().agent_id;
  agents.setStatus(previousId, 'paused');
  rmSync(join(harness.home, 'tokens/cursor.token'));
  expect(getState().problem).toBe('token_missing');
  setup.repairSetup('cursor');
  expect([getState().problem, agents.get(previousId).status]).toEqual([null, 'revoked']);
  expect(agents.get(getState().agent_id)).toMatchObject({
    name: 'Coder',
    grants: EVERY_GRANT,
    status: 'paused',
  });
});

test('entries that name our token file are replaced although no record lists them', async () => {
  const { harness, settingsPath, applySetup, getState } = await startSetup('claude-code');
  applySetup(true);
  harness.workspace.vault.openRecordSet('agent-setup').delete('claude-code');
  applySetup(true);
  expect([readConfigData(settingsPath).hooks.PreToolUse.length, getState().problem]).toEqual([1, null]);
});

test('a revoked program reads as revoked, cannot be repaired, and can be undone', async () => {
  const { harness, setup, path, settingsPath, applySetup, getState } = await startSetup('claude-code');
  applySetup(true);
  harness.workspace.agents.setStatus(getState().agent_id, 'revoked');
  expect(getState()).toMatchObject({ problem: 'revoked', hook: true });
  expect(() => setup.repairSetup('claude-code')).toThrow(matchRefusal('agent_revoked'));
  setup.undoSetup('claude-code');
  expect([path, settingsPath].filter(existsSync)).toEqual([]);
});
