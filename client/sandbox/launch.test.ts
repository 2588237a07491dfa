import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startGitFixture } from '../../electron/providers/git/testing/fixture.ts';
import { createApiClient } from '../../electron/workspace/testing/harness.ts';
import { buildBundles } from '../../scripts/bundle.ts';
import { lacksFeatures } from '../../shared/testing/system-features.ts';
import { quoteWords } from '../../shared/text/shell-quote.ts';
import { resolveBuiltFile } from '../built-file.ts';
import { waitForPendingAction } from '../testing/agent.ts';
import { createFixture, startServer, writeFiles } from './testing/fixture.ts';

const WAIT_SCRIPT = 'echo ready; while :; do sleep 0.05; done';

describe.skipIf(lacksFeatures('bubblewrap'))('countersign run', () => {
  test('passes arguments, standard streams and the exit code through, and leaves nothing behind', async () => {
    const { launcher, project, runGit, startProcess } = await createFixture();
    const words = ['', 'a b', `'"$(touch x)`, '--mission', '*', 'line\nbreak!', 'é'.repeat(40_000)];
    const source = `process.stderr.write(fs.readFileSync(0)); console.log(JSON.stringify([process.env.TMPDIR, ...process.argv.slice(1)])); process.exitCode = 7`;
    const excludeText = readFileSync(join(project, '.git/info/exclude'), 'utf8');
    const { child, result } = startProcess([...launcher, '--', 'node', '-e', source, '--', ...words]);
    child.stdin.end('input');
    const { code, stdout, stderr } = await result;
    const [tempDirectory, ...args] = JSON.parse(stdout);
    expect({ code, stderr, args }).toEqual({ code: 7, stderr: 'input', args: words });
    expect(existsSync(tempDirectory)).toBe(false);
    expect(readdirSync(project)).toEqual(['.git', 'README.md']);
    expect(readFileSync(join(project, '.git/info/exclude'), 'utf8')).toBe(excludeText);
    expect(runGit('status', '--short')).toBe('');
  });

  test('a command that handles a signal keeps the gate, and one that does not gives 128 plus its number', async () => {
    const { startScript } = await createFixture();
    const { child, result, waitForOutput } = startScript(
      `trap 'countersign rules check ls && echo handled' INT; ${WAIT_SCRIPT}`,
      { detached: true },
    );
    await waitForOutput('ready');
    process.kill(-Number(child.pid), 'SIGINT');
    await waitForOutput('handled');
    child.kill('SIGTERM');
    expect((await result).code).toBe(143);
  });

  test('in a terminal, the command has a controlling terminal, its size, Ctrl-Z and Ctrl-C', async () => {
    const { launcher, startProcess } = await createFixture();
    const script = `trap 'stty size' WINCH; trap 'echo resumed $((0))' CONT; stty size >/dev/tty; ${WAIT_SCRIPT}`;
    const session = `set -m; stty rows 31 cols 101; tty; ${quoteWords(...launcher, '--', 'bash', '-c', script)}; echo "suspended $?"; read; fg >/dev/null; echo "exit $?"`;
    const terminal = startProcess(['script', '-qec', `trap : INT; ${session}`, '/dev/null'], {
      env: { SHELL: '/bin/bash' },
    });
    await terminal.waitForOutput('31 101');
    await terminal.waitForOutput('ready');
    const [device] = /\/dev\/pts\/\d+/.exec(terminal.output.stdout);
    await startProcess(['stty', '-F', device, 'rows', '42']).result;
    await terminal.waitForOutput('42 101');
    terminal.child.stdin.write('\x1a');
    await terminal.waitForOutput('suspended 148');
    terminal.child.stdin.write('\n');
    await terminal.waitForOutput('resumed 0');
    terminal.child.stdin.write('\x03');
    await terminal.waitForOutput('exit 130');
  });

  test('the CLI, hook, MCP bridge and library use the run’s token alone, which ends with the run', async () => {
    await buildBundles(['library']);
    const { app, project, startScript } = await createFixture();
    const event = { hook_event_name: 'PreToolUse', cwd: project, tool_name: 'Bash', tool_use_id: 'call-1' };
    const initialize = {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'test', version: '1' },
    };
    writeFiles(app.home, { 'tokens/codex.token': app.token });
    writeFiles(project, {
      'event.json': JSON.stringify({ ...event, tool_input: { command: 'python3 -c "print(1)"' } }),
      'mcp.jsonl': [
        { id: 1, method: 'initialize', params: initialize },
        { id: 2, method: 'tools/list' },
      ]
        .map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
        .join(''),
      'library.mjs': `import { connect } from ${JSON.stringify(resolveBuiltFile('library/index.js'))};
        console.log(JSON.stringify([
          (await connect().capabilities()).length > 0,
          await connect({ token: ${JSON.stringify(app.token)} }).whoami().catch((error) => error.code),
        ]));`,
    });
    const flags = quoteWords('--home', app.home, '--token-file', join(app.home, 'tokens/codex.token'));
    const { child, result, waitForOutput, output } = startScript(`set -e
      echo $COUNTERSIGN_TOKEN
      countersign hook ${flags} --wait 10 < event.json
      node library.mjs
      cat mcp.jsonl - | env -i $(which countersign) mcp ${flags}`);
    await waitForOutput('content_write');
    const [token, hookReply, libraryResults] = output.stdout.split('\n');
    const getStatus = async () =>
      (await createApiClient(app.socket, token).sendRequest('GET', '/v1/agent')).status;
    expect(token).not.toBe(app.token);
    expect(JSON.parse(hookReply).hookSpecificOutput.permissionDecision).toBe('allow');
    expect(JSON.parse(libraryResults)).toEqual([true, 'unauthorized']);
    expect(await getStatus()).toBe(200);
    child.stdin.end();
    expect((await result).code).toBe(0);
    await expect.poll(getStatus).toBe(401);
  });

  test('a host asks, and each denial names what was denied, to the caller and through the hook', async () => {
    const { app, home, project, startScript } = await createFixture();
    const [allowedPort, rejectedPort] = [await startServer(), await startServer()];
    const event = { hook_event_name: 'PostToolUse', cwd: project, tool_name: 'Bash', tool_use_id: 'call-1' };
    writeFiles(home, { '.ssh/id_ed25519': 'made up' });
    writeFiles(project, { 'event.json': JSON.stringify({ ...event, tool_input: { command: 'make' } }) });
    const { result } = startScript(`echo > ~/notes
      for port in ${allowedPort} ${rejectedPort}; do curl --silent --fail --noproxy '' http://127.0.0.1:$port/; done
      echo; countersign hook < event.json; countersign hook < event.json; cat ~/.ssh/id_ed25519 || true`);
    await app.approveAndWait((await waitForPendingAction(app)).id);
    app.workspace.gate.rejectActions([(await waitForPendingAction(app)).id], 'Use the mirror.');
    const { stdout, stderr } = await result;
    const [body, ...hookReplies] = stdout.trim().split('\n');
    expect(body).toBe('reached');
    expect(hookReplies).toHaveLength(1);
    for (const text of [stderr, JSON.parse(hookReplies[0]).hookSpecificOutput.additionalContext])
      for (const part of [`denied a write to ${home}/notes`, `127.0.0.1:${rejectedPort}`, 'Use the mirror.'])
        expect(text).toContain(part);
    expect(stderr).toContain(`hides ${home}/.ssh/id_ed25519`);
  });

  test('git fetches and pushes through the gate, although its remote is an ordinary URL with a password', async () => {
    const { app, remote, checkout, server } = await startGitFixture();
    const { runGit, startScript } = await createFixture(app);
    runGit('-C', checkout, 'remote', 'set-url', 'origin', remote.url.replace('//', '//user:made-up-4711@'));
    const script =
      'PATH=/usr/bin; ! env | grep made-up-4711 && git fetch && git commit --allow-empty --message=Inside && git push -u origin HEAD:topic';
    const { result } = startScript(script, { cwd: checkout });
    const action = await waitForPendingAction(app);
    expect([action.capability, server.countPushes()]).toEqual(['git.ref.push', 0]);
    await app.approveAndWait(action.id);
    expect(await result).toMatchObject({ code: 0 });
    expect(runGit('-C', remote.directory, 'log', '-1', '--format=%s', 'topic')).toBe('Inside\n');
  });

  test('git push -u prints no error, and records an upstream for the run alone', async () => {
    const { app, remote, checkout } = await startGitFixture();
    const { runGit, startScript } = await createFixture(app);
    runGit('-C', checkout, 'remote', 'set-url', 'origin', remote.url);
    const configBefore = runGit('-C', checkout, 'config', '--list', '--local');
    const script = `set -e; git switch -qc topic; git commit -q --allow-empty --message=Inside
      git -C . push -qu origin topic; git pull -q; git push -q; git rev-parse --abbrev-ref @{upstream}
      git push -q --set-upstream origin +HEAD:topic; git config --get-all branch.topic.merge
      git init -q /tmp/other; ! git -C /tmp/other config branch.topic.merge`;
    const { result } = startScript(script, { cwd: checkout });
    await app.approveAndWait((await waitForPendingAction(app)).id);
    const { code, stdout, stderr } = await result;
    expect(stderr).not.toMatch(/error|denied/);
    expect([code, stdout]).toEqual([0, 'origin/topic\nrefs/heads/topic\n']);
    expect(runGit('-C', checkout, 'config', '--list', '--local')).toBe(configBefore);
  });

  test('a published port reaches a server in the sandbox', async () => {
    const { launcher, startProcess } = await createFixture();
    const probe = createServer();
    await once(probe.listen(0, '127.0.0.1'), 'listening');
    const { port } = probe.address();
    probe.close();
    const source = `http.createServer((request, reply) => reply.end(request.url)).listen(${port}, 'localhost', () => console.log('ready'))`;
    await startProcess([...launcher, '--publish', String(port), '--', 'node', '-e', source]).waitForOutput(
      'ready',
    );
    const fetchText = async (path) => (await fetch(`http://127.0.0.1:${port}${path}`)).text();
    expect(await Promise.all(['/a', '/b', '/c'].map(fetchText))).toEqual(['/a', '/b', '/c']);
  });

  // The result arrives only when every process that holds the output pipe has ended.
  test.each(['the run is stopped', 'the launcher is killed'])(
    'the whole process tree ends if %s',
    async (cause) => {
      const { app, project, startScript } = await createFixture();
      const { child, result, waitForOutput } = startScript(
        `trap '' TERM HUP INT; (setsid sleep 600 &); ${WAIT_SCRIPT}`,
      );
      await waitForOutput('ready');
      if (cause === 'the launcher is killed') child.kill('SIGKILL');
      else app.workspace.runs.stopRun(app.workspace.runs.listRuns()[0].id);
      expect((await result).code).toBe(cause === 'the launcher is killed' ? null : 137);
      await startScript('true').result;
      expect(readdirSync(project)).toEqual(['.git', 'README.md']);
    },
  );

  test('protection outlasts another run and git’s own changes, and the run stops where it cannot', async () => {
    const { project, runGit, startScript } = await createFixture();
    const { child, result, waitForOutput } = startScript(`echo ready; read
      echo {} > .mcp.json || mkdir -p .claude/hooks || echo protected
      git config core.fsmonitor planted; sleep 600`);
    await waitForOutput('ready');
    expect((await startScript('true').result).code).toBe(0);
    runGit('config', 'branch.main.remote', 'origin');
    runGit('config', 'pull.rebase', 'true');
    child.stdin.write('\n');
    expect(await result).toMatchObject({ code: 137, stdout: 'ready\nprotected\n' });
    expect(runGit('config', '--list')).not.toContain('planted');
    expect(
      readdirSync(join(project, '.git')).filter((name) => name.startsWith('config.rejected')),
    ).toHaveLength(1);
  });

  test('a linked worktree can commit, and cannot change the hooks that it shares', async () => {
    const { home, runGit, startScript } = await createFixture();
    const cwd = join(home, 'code/linked [1]');
    runGit('worktree', 'add', '-b', 'topic', cwd);
    const script = `git commit --quiet --allow-empty --message=Inside
      for path in .git ../project/README.md ../project/.git/{config,hooks/pre-commit}; do echo >> $path && echo $path; done`;
    expect((await startScript(script, { cwd }).result).stdout).toBe('');
    expect(runGit('log', '-1', '--format=%s', 'topic')).toBe('Inside\n');
  });

  test('the command does not run if it cannot be confined', async () => {
    const { app, root, home, project, launcher, startProcess, startScript } = await createFixture();
    const marker = join(root, 'ran');
    mkdirSync(join(root, 'bin'));
    for (const name of ['bash', 'socat', 'rg', 'script', 'setsid', 'setpriv'])
      symlinkSync(`/usr/bin/${name}`, join(root, 'bin', name));
    writeFiles(root, { 'broken/bwrap': '#!/bin/sh\nexit 1\n' });
    writeFiles(project, { 'bin/bwrap': `#!/bin/sh\necho > ${marker}\n` });
    for (const [options, expected] of [
      [{ env: { PATH: `${project}/bin:${root}/bin` } }, 'apt-get install bubblewrap'],
      [{ env: { PATH: `${root}/broken:/usr/bin:/bin` } }, 'user namespaces'],
      [{ env: { COUNTERSIGN_TOKEN: '' } }, 'Connect an agent'],
      [{ cwd: home }, 'home directory'],
      [{ cwd: root }, 'home directory'],
      [{ cwd: app.home }, 'workspace'],
      [{ env: { COUNTERSIGN_HOME: join(root, 'absent') } }, 'not running'],
    ]) {
      const { code, stdout, stderr } = await startScript(`echo ran; echo > ${marker}`, options).result;
      expect({ code, stdout, stderr }).toEqual({
        code: 1,
        stdout: '',
        stderr: expect.stringContaining(expected),
      });
    }
    const unknownMission = startProcess([...launcher, '--mission', 'absent', '--', 'echo', 'ran']);
    expect(await unknownMission.result).toMatchObject({ code: 1, stdout: '' });
    expect(existsSync(marker)).toBe(false);
  });
});
