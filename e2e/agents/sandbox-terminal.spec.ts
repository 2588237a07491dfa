import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolveBuiltFile } from '../../client/built-file.ts';
import { quoteWords } from '../../shared/text/shell-quote.ts';
import { FINAL_TEXT } from './support/scripted-model.ts';
import { expect, test } from './support/test.ts';

test('interactive Claude Code works in the sandbox under tmux: typing, resizing, Ctrl-Z and exit', async ({
  connectProgram,
}) => {
  const { app, home, projectDirectory, startRun } = await connectProgram('claude-code', { hook: true });
  const tmux = ['-S', join(home, 'tmux.sock')];
  const runTmux = (...args: string[]) => spawnSync('tmux', [...tmux, ...args], { encoding: 'utf8' }).stdout;
  const expectScreen = (text: string | RegExp) =>
    expect.poll(() => runTmux('capture-pane', '-p'), { timeout: 30_000 }).toMatch(text);
  const launcher = [process.execPath, resolveBuiltFile('cli/main.js'), 'run', '--home', app.home, '--'];
  const steps = [
    { shell: `python3 -c "open('made.txt', 'w').write('inside')"` },
    { shell: `python3 -c "open('${home}/out' + 'side', 'w')"` },
  ];
  let commandLine = '';
  const run = startRun(steps, {
    args: ['--permission-mode', 'default'],
    env: { LANG: 'C.UTF-8' },
    wrapCommand(argv) {
      commandLine = quoteWords(...launcher, ...argv);
      return ['tmux', ...tmux, 'new', '-d', '-x', '160', '-y', '50', 'bash --norc', ';', 'wait-for', 'end'];
    },
  });
  try {
    await expectScreen('bash-');
    runTmux('send-keys', commandLine, 'Enter');
    await expectScreen(/^─{160}$/m);
    runTmux('send-keys', 'Follow the script.');
    await expectScreen('Follow the script.');
    runTmux('send-keys', 'Enter');
    await expectScreen(FINAL_TEXT);
    expect(readFileSync(join(projectDirectory, 'made.txt'), 'utf8')).toBe('inside');
    expect(existsSync(join(home, 'outside'))).toBe(false);
    expect(JSON.stringify(run.model.requests.at(-1))).toContain(
      `The sandbox denied a write to ${home}/outside`,
    );

    runTmux('resize-window', '-x', '110');
    await expectScreen(/^─{110}\n❯.*\n─{110}$/m);
    runTmux('send-keys', 'C-z');
    await expectScreen('Stopped');
    runTmux('send-keys', 'fg; echo "exit code $?"', 'Enter');
    await expectScreen(/❯.*\n─{110}\n.*\n*$/);
    runTmux('send-keys', '/exit');
    await expectScreen('/exit');
    runTmux('send-keys', 'Enter');
    await expectScreen('exit code 0');
  } finally {
    runTmux('kill-server');
  }
});
