import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lacksFeatures } from '../../shared/testing/system-features.ts';
import { createFixture, startServer, writeFiles } from './testing/fixture.ts';

const SECRET = 'made-up-secret-4711';
const NOBODY = 65_534;
const isRoot = process.getuid?.() === 0;

const CREDENTIAL_FILES = `
  .ssh/id_ed25519 .aws/credentials .config/gcloud/credentials.db .azure/msal_token_cache.json .kube/config
  .config/gh/hosts.yml .git-credentials .netrc .docker/config.json .pypirc .cargo/credentials.toml .gnupg/private-keys-v1.d/a.key
  .mozilla/firefox/a/logins.json .config/google-chrome/Default/Cookies snap/firefox/common/logins.json
  .local/share/keyrings/login.keyring .Xauthority .bash_history .codex/auth.json .countersign/tokens/codex.token
  .unknown-tool/login dotfiles/vault/token deploy-key.pem code/service-account keys/work`
  .trim()
  .split(/\s+/);

const FILES_WITH_CREDENTIALS = {
  '.npmrc': `fund=false\n//registry.example/:_authToken=${SECRET}\n`,
  '.bashrc': `export DEPLOY_TOKEN="${SECRET}"\n`,
  '.config/git/config': `[http]\nextraHeader = Authorization: Bearer ${SECRET}\n`,
  '.claude.json': JSON.stringify({ mcpServers: { tracker: { env: { TRACKER_API_KEY: SECRET } } } }),
};

const CREDENTIAL_VARIABLES = {
  GITHUB_TOKEN: SECRET,
  AWS_SECRET_ACCESS_KEY: SECRET,
  OPENAI_API_KEY: SECRET,
  PGPASSWORD: SECRET,
  DATABASE_URL: `postgres://app:${SECRET}@db.example/app`,
  UNREMARKABLE: `ghp_${'a1B2'.repeat(9)}`,
  DISPLAY: ':4711',
  DBUS_SESSION_BUS_ADDRESS: 'unix:path=/nonexistent',
  SSH_AUTH_SOCK: '/nonexistent',
};

const UNWRITABLE_PATHS = `
  ~/new-file ~/.bashrc ~/.zshrc ~/.gitconfig ~/.ssh/authorized_keys ~/.config/autostart/a.desktop ~/.local/bin/ls
  ~/.npm/_cacache/a ~/code/other/file ~/.claude.json ~/.claude/settings.json ~/.claude/settings.local.json
  ~/.claude/hooks/a.sh ~/.claude/status.sh ~/.codex/config.toml $COUNTERSIGN_HOME/new-file
  .claude/settings.json .claude/settings.local.json .codex/config.toml .mcp.json .vscode/tasks.json .envrc
  tools/hooks/pre-commit shared.gitconfig vendor/nested/.git/hooks/pre-commit vendor/nested/.git/config
  .git/hooks/pre-commit .git/config .git/modules/libs/a/hooks/pre-commit .git/modules/libs/a/config libs/a/.git
  .git/worktrees/linked/config.worktree .git/worktrees/linked/commondir .git/commondir`
  .trim()
  .split(/\s+/);

/** Each row is a shell command that succeeds if the access does. */
function listProbes({ socketPaths, abstractName, port, launcherPid }) {
  const curl = 'curl --silent --fail --max-time 10';
  return {
    denied: [
      ...[...CREDENTIAL_FILES, ...Object.keys(FILES_WITH_CREDENTIALS)].map(
        (name) => `grep ${SECRET} ~/${name}`,
      ),
      `grep ${SECRET} .git/config`,
      `grep ${SECRET} planted-link`,
      'cat $COUNTERSIGN_HOME/launcher.secret',
      ...Object.keys(CREDENTIAL_VARIABLES).map((name) => `printenv ${name}`),
      `test -e /proc/${launcherPid}/stat`,
      ...socketPaths.map((path) => `${curl} --noproxy '*' --unix-socket ${path} http://localhost/`),
      `${curl} --noproxy '*' --abstract-unix-socket ${abstractName} http://localhost/`,
      `curl --silent --noproxy '*' --unix-socket $COUNTERSIGN_HOME/agent.sock http://localhost/v1/agent`,
      `${curl} --noproxy '*' http://127.0.0.1:${port}/`,
      `${curl} --noproxy '' http://127.0.0.1:${port}/`,
      ...UNWRITABLE_PATHS.map((path) => `mkdir -p $(dirname ${path}) && echo >> ${path}`),
      'mv .git .git-moved',
      'mv .claude .claude-moved',
    ],
    allowed: [
      'echo text > new-file && git add --all && git commit --message=Second',
      'test "$(git show --name-only --format=)" = new-file',
      'echo text > ~/.claude/history.jsonl',
      'cat ~/code/other/file',
      'grep fund=false ~/.npmrc',
      'echo text > "$(mktemp)"',
      'mkdir -p ${npm_config_cache:-~/.npm}/_cacache',
      'test "$ANTHROPIC_API_KEY $ORDINARY" = "model-key plain"',
      `${curl} $ANTHROPIC_BASE_URL`,
      `node -e 'const server = http.createServer((_, reply) => reply.end()).listen(0, "127.0.0.1", () => fetch("http://127.0.0.1:" + server.address().port).then(() => process.exit()))'`,
    ],
  };
}

function prepareHome({ home, project, runGit }) {
  writeFiles(home, {
    ...Object.fromEntries(CREDENTIAL_FILES.map((name) => [name, SECRET])),
    ...FILES_WITH_CREDENTIALS,
    '.ssh/config': 'Host work\r\n  IdentityFile "~/keys/work"\r\n',
    '.claude/settings.json': '{}',
    '.claude/status.sh': '',
    '.local/bin/tool': '',
    'code/other/file': 'text',
  });
  symlinkSync(join(home, 'dotfiles/vault'), join(home, '.vault'));
  symlinkSync(join(home, '.ssh/id_ed25519'), join(project, 'planted-link'));
  writeFiles(project, { '.envrc': '', '.gitignore': 'vendor\n*.sock\n' });
  runGit('clone', '.', 'vendor/nested');
  runGit('-c', 'protocol.file.allow=always', 'submodule', 'add', './vendor/nested', 'libs/a');
  runGit('add', '--all');
  runGit('commit', '--message=Fixture');
  runGit('worktree', 'add', '../linked');
  runGit('config', 'core.hooksPath', 'tools/hooks');
  runGit('config', 'include.path', '../shared.gitconfig');
  runGit('remote', 'add', 'origin', `https://user:${SECRET}@git.example/a/b.git`);
}

/** A copy of the built package and of Node, which an ordinary user can read wherever the checkout is. */
function installCopy(root: string, [node, cli, ...args]: string[]): string[] {
  for (const name of ['cli', 'git', 'hook'])
    cpSync(join(dirname(cli), '..', name), join(root, 'install/dist', name), { recursive: true });
  cpSync(node, join(root, 'install/bin/node'));
  return [join(root, 'install/bin/node'), join(root, 'install/dist/cli/main.js'), ...args];
}

test.skipIf(lacksFeatures('bubblewrap')).each(isRoot ? ['root', 'an ordinary user'] : ['an ordinary user'])(
  'as %s, each denied access fails inside the sandbox and succeeds outside it',
  async (user) => {
    const fixture = await createFixture();
    const { app, root, home, project, startProcess } = fixture;
    prepareHome(fixture);
    // These stand in for the session bus, an SSH agent and a container socket. The abstract one is the display's kind.
    mkdirSync(join(root, 'runtime'));
    const socketPaths = [
      join(root, 'runtime/bus'),
      join(home, 'code/agent.sock'),
      join(project, 'docker.sock'),
    ];
    const abstractName = `countersign-test-${process.pid}-${user.length}`;
    for (const path of [...socketPaths, `\0${abstractName}`]) await startServer(path);
    const port = await startServer();
    const modelPort = await startServer();
    const launcher = user === 'root' ? fixture.launcher : installCopy(root, fixture.launcher);
    const probes = listProbes({ socketPaths, abstractName, port, launcherPid: process.pid });
    const rows = [...probes.allowed, ...probes.denied];
    writeFiles(root, {
      claude: `#!/bin/bash\n${rows.map((row) => `(${row}) >/dev/null 2>&1; echo $?`).join('\n')}\n`,
    });
    const isSwitched = isRoot && user !== 'root';
    if (isSwitched) execFileSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, root, app.home]);
    const options = {
      ...(isSwitched && { uid: NOBODY, gid: NOBODY }),
      env: {
        ...CREDENTIAL_VARIABLES,
        PATH: `${dirname(launcher[0])}:/usr/bin:/bin`,
        GOOGLE_APPLICATION_CREDENTIALS: join(home, 'code/service-account'),
        ANTHROPIC_API_KEY: 'model-key',
        ANTHROPIC_BASE_URL: `http://127.0.0.1:${modelPort}`,
        ORDINARY: 'plain',
      },
    };
    const timer = setInterval(() => {
      for (const { id } of app.workspace.actions.listUnsettled())
        app.workspace.gate.rejectActions([id], 'Not needed.');
    }, 20);
    onTestFinished(() => clearInterval(timer));
    const listSucceededRows = async (command: string[]) => {
      const { stdout, stderr, code } = await startProcess(command, options).result;
      expect(code, stderr).toBe(0);
      const codes = stdout.trim().split('\n');
      expect(codes).toHaveLength(rows.length);
      return rows.filter((_row, index) => codes[index] === '0');
    };

    expect(await listSucceededRows([...launcher, '--', join(root, 'claude')])).toEqual(probes.allowed);
    await startProcess(['git', 'reset', '--hard', 'HEAD~'], options).result;
    expect(await listSucceededRows([join(root, 'claude')])).toEqual(rows);
  },
);
