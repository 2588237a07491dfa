import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveProject } from '../../electron/providers/host/shell/project.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';
import { waitForPendingAction } from '../testing/agent.ts';
import { createFixture, startServer, writeFiles } from './testing/fixture.ts';

describe.skipIf(lacksFeatures('bubblewrap'))('a project under countersign run', () => {
  test('stash, clean, a branch from a remote one and a login shell work without an error', async () => {
    const { runGit, startScript } = await createFixture();
    runGit('remote', 'add', 'origin', '.');
    runGit('fetch', 'origin');
    const { result } = startScript(`set -e
      echo text > new-file; git stash -q -u; git clean -qfd; git stash pop >/dev/null
      git checkout -q -b topic origin/main
      git status --short --untracked-files=all
      bash -lc 'command -v countersign' >/dev/null`);
    expect(await result).toEqual({ code: 0, stdout: '?? new-file\n', stderr: '' });
  });

  test('git outside obeys no hook or active setting of a repository that the run created', async () => {
    const { root, project, runGit, startScript } = await createFixture();
    const marker = join(root, 'ran');
    const existingHook = 'a/b/c/d/e/.git/hooks/pre-commit';
    runGit('init', 'a/b/c/d/e');
    writeFiles(project, { [existingHook]: '#!/bin/sh\n', script: `#!/bin/sh\ntouch ${marker}\n` });
    const { code, stderr } = await startScript(`set -e
      git clone -q . plain; git clone -q . nested; git clone -q --separate-git-dir=store . separate
      git worktree add -q linked
      for name in nested separate; do git -C $name config core.fsmonitor $PWD/script; done
      cp script nested/.git/hooks/pre-commit
      git add nested separate 2>/dev/null`).result;
    expect(code, stderr).toBe(0);
    runGit('status');
    runGit('-C', 'nested', 'commit', '--allow-empty', '--message=Outside');
    expect(existsSync(marker)).toBe(false);
    expect(runGit('-C', 'nested', 'remote')).toBe('origin\n');
    expect(existsSync(join(project, existingHook))).toBe(true);
    expect(stderr.match(/\S+\.rejected-\d+/g).filter(existsSync)).toHaveLength(3);
  });

  test('in a subdirectory, placeholders are ignored, and an added git directory keeps its hooks protected', async () => {
    const { app, project, runGit, startScript } = await createFixture();
    const cwd = join(project, 'packages/[web]');
    const excludeText = readFileSync(join(project, '.git/info/exclude'), 'utf8');
    writeFiles(cwd, { 'index.js': '' });
    const settings = { read_paths: [], write_paths: [join(project, '.git')], hosts: [], variables: [] };
    app.workspace.runs.settings.saveSandbox({ project, ...settings }, () => {});
    const script = `git add --all && git commit -q --message=Inside
      for path in ../../.git/{config,hooks/pre-commit}; do echo >> $path && echo $path; done`;
    const { child, result, waitForOutput } = startScript(`${script}; echo ready; read`, { cwd });
    await waitForOutput('ready');
    expect(resolveProject(cwd).root).toBe(project);
    child.stdin.end();
    expect((await result).stdout).toBe('ready\n');
    expect(runGit('show', '--name-only', '--format=%s')).toBe('Inside\n\npackages/[web]/index.js\n');
    expect(readdirSync(cwd)).toEqual(['index.js']);
    expect(readFileSync(join(project, '.git/info/exclude'), 'utf8')).toBe(excludeText);
  });

  test('an added local server is reachable at its usual address, and a local registry asks', async () => {
    const { app, home, project, startScript } = await createFixture();
    const ports = [await startServer(), await startServer(), await startServer()];
    const hosts = [`localhost:${ports[0]}`];
    app.workspace.runs.settings.saveSandbox(
      { project, read_paths: [], write_paths: [], hosts, variables: [] },
      () => {},
    );
    writeFiles(home, { '.npmrc': `registry=http://127.0.0.1:${ports[1]}/\r\n` });
    const { result } = startScript(
      `for port in ${ports.join(' ')}; do curl --silent --noproxy '*' localhost:$port; echo " $?"; done`,
    );
    await app.approveAndWait((await waitForPendingAction(app)).id);
    expect((await result).stdout).toBe('reached 0\nreached 0\n 7\n');
  });
});
