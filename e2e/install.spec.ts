import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '../scripts/root.ts';
import { runPlanOverMcp, sendOneEmail, test } from './support/process.ts';
import { expect } from './support/test.ts';

const CONSUMER = `import { connect, guard } from 'countersign';
const answer = await connect().propose({ capability: 'agent.plan.prepare', input: { title: 'Plan', steps: ['One'] } }, { wait: 30 });
/** @type {'completed' | 'failed'} */
// @ts-expect-error: there are more statuses, which the types must know
const status = answer.execution.status;
console.log(status, typeof guard);
`;

const runCommand = (cwd: string, command: string, args: string[], env = {}) =>
  execFileSync(command, args, {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...process.env, ...env },
  }).trim();

/** A git URL installs the last commit, and builds it during installation. */
const SOURCES = {
  'npm pack': (into: string) =>
    join(into, runCommand(ROOT, 'npm', ['pack', '--silent', '--pack-destination', into])),
  'a git URL': () => `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`,
};

test.skip(process.platform === 'win32', "npm's commands are batch files there");

for (const [name, source] of Object.entries(SOURCES)) {
  test(`installed from ${name}, app, mcp, verify and the library work`, async ({
    tempDirectory,
    startProgram,
  }) => {
    test.setTimeout(400_000);
    writeFileSync(join(tempDirectory, 'package.json'), '{"type": "module"}');
    runCommand(tempDirectory, 'npm', ['install', '--prefer-offline', '--no-audit', source(tempDirectory)]);
    const countersign = join(tempDirectory, 'node_modules/.bin/countersign');
    const home = join(tempDirectory, 'home');

    const app = startProgram(countersign, [
      'app',
      '--practice',
      '--empty',
      '--home',
      home,
      '--remote-debugging-port=0',
      '--disable-gpu',
    ]);
    const practice = await app.waitForPractice(home);
    expect(runCommand(tempDirectory, countersign, await sendOneEmail(app, practice, tempDirectory))).toMatch(
      /^Verified/,
    );
    expect(await runPlanOverMcp([process.execPath, countersign], home, practice.token)).toContain(
      'completed',
    );

    writeFileSync(join(tempDirectory, 'agent.js'), CONSUMER);
    const env = { COUNTERSIGN_HOME: home, COUNTERSIGN_TOKEN: practice.token };
    expect(runCommand(tempDirectory, process.execPath, ['agent.js'], env)).toBe('completed function');
    const strict = [
      '--noEmit',
      '--checkJs',
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      'agent.js',
    ];
    expect(runCommand(tempDirectory, join(ROOT, 'node_modules/.bin/tsc'), strict)).toBe('');
  });
}
