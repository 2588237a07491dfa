import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from './root.ts';

const FORBIDDEN = {
  'shared/a/io.ts': 'node:fs',
  'shared/a/up.ts': '../../electron/gate/gate.ts',
  'renderer/a/up.ts': '../../electron/gate/gate.ts',
  'client/up.ts': '../electron/gate/gate.ts',
  'electron/gate/electron.ts': 'electron',
  'electron/gate/up.ts': '../workspace/workspace.ts',
  'electron/missions/up.ts': '../api/server.ts',
  'electron/workspace/up.ts': '../api/server.ts',
  'electron/api/up.ts': '../desktop/host.ts',
  'electron/providers/mail/store.ts': '../../store/database.ts',
  'electron/providers/mail/peer.ts': '../github/index.ts',
  'electron/providers/chat/peer.ts': '../calendar/module.ts',
  'electron/providers/chat/registry.ts': '../registry.ts',
  'electron/providers/chat/policy.ts': '../../policy/mode.ts',
  'shared/providers/chat/peer.ts': '../mail/capabilities.ts',
  'renderer/providers/chat/peer.ts': '../mail/envelope.tsx',
  'shared/policy/provider.ts': '../providers/index.ts',
  'shared/missions/provider.ts': '../providers/chat/definition.ts',
  'shared/ipc/provider.ts': '../providers/chat/definition.ts',
  'electron/gate/provider.ts': '../../shared/providers/chat/definition.ts',
  'electron/missions/provider.ts': '../providers/chat/module.ts',
  'electron/workspace/provider.ts': '../providers/chat/module.ts',
  'electron/desktop/provider.ts': '../providers/chat/module.ts',
  'renderer/inbox/provider.ts': '../providers/chat/views.ts',
  'electron/desktop/stand-in.ts': '../../practice/mail/index.ts',
  'electron/main.ts': '../practice/practice.ts',
};
const ALLOWED = {
  'shared/missions/registry.ts': '../providers/index.ts',
  'renderer/inbox/registry.ts': '../providers/index.ts',
  'electron/providers/chat/ports.ts': '../ports.ts',
  'electron/providers/chat/nested/sibling.ts': '../other/file.ts',
  'electron/desktop/electron.ts': 'electron',
  'electron/api/down.ts': '../workspace/workspace.ts',
  'electron/gate/down.ts': '../../shared/agents/agent.ts',
  'electron/providers/mail/down.ts': '../../../shared/mail/settings.ts',
};

test('the linter lets imports run only one way', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-lint-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  copyFileSync(join(ROOT, '.oxlintrc.json'), join(cwd, '.oxlintrc.json'));
  for (const [file, source] of Object.entries({ ...FORBIDDEN, ...ALLOWED })) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), `export { thing } from '${source}';\n`);
  }
  const oxlint = join(ROOT, 'node_modules/oxlint/bin/oxlint');
  const { stdout } = spawnSync(process.execPath, [oxlint, '--format=json'], { cwd, encoding: 'utf8' });
  const refused = JSON.parse(stdout)
    .diagnostics.filter(({ code }: { code: string }) => code.includes('no-restricted-imports'))
    .map(({ filename }: { filename: string }) => filename.replaceAll('\\', '/'));
  expect(new Set(refused)).toEqual(new Set(Object.keys(FORBIDDEN)));
});
