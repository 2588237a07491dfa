import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PROGRAM_NAMES } from '../../../shared/setup/setup.ts';
import { removeTempDirectory } from '../../support/app.ts';
import { test as base, expect, type App } from '../../support/test.ts';
import { DRIVERS, type Driver, type RealProgram } from './drivers.ts';
import { installPrograms } from './install.ts';
import { ProgramRun, type RunOptions } from './program-run.ts';
import type { Step } from './scripted-model.ts';

export { expect };

/** The variables that would send the app's set-up to a configuration outside the temporary home. */
const CONFIG_VARIABLES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'COPILOT_HOME', 'GEMINI_CLI_HOME'];

interface ConnectOptions {
  readonly hook?: boolean;
  /** The program has no files yet, so set-up does not know its version. */
  readonly isFirstRun?: boolean;
}

export interface ConnectedProgram {
  readonly app: App;
  /** The `HOME` of the program and of the app. */
  readonly home: string;
  /** An empty git repository, and the program's working directory. */
  readonly projectDirectory: string;
  startRun(steps: readonly Step[], options?: RunOptions): ProgramRun;
  /** Connects another program, with the same home and options, and returns its `startRun`. */
  addProgram(program: RealProgram): Promise<ConnectedProgram['startRun']>;
}

async function completeSetupDialog({ page, practice }: App, program: RealProgram, hook: boolean) {
  const clickButton = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const navigation = page.getByRole('navigation');
  await navigation.getByRole('button', { name: 'Agents' }).click();
  await clickButton('Connect an agent…');
  await clickButton(`Set up ${PROGRAM_NAMES[program]}`);
  await page.getByLabel('GitHub repositories').fill(practice.github.repository);
  if (hook) await page.getByLabel('Also send its commands').check();
  await clickButton('Pair and write');
  await clickButton('Done');
  await navigation.getByRole('button', { name: 'Inbox' }).click();
}

/** `connectProgram` launches the app and sets a real program up through its dialog. Runs end with the test. */
export const test = base.extend<{
  connectProgram: (program: RealProgram, options?: ConnectOptions) => Promise<ConnectedProgram>;
}>({
  connectProgram: async ({ launch }, use, info) => {
    const modulesDirectory = await installPrograms();
    const tempDirectory = mkdtempSync(join(tmpdir(), 'countersign-agents-'));
    const runs: ProgramRun[] = [];
    await use(async (program, { hook = false, isFirstRun = false } = {}) => {
      const home = mkdtempSync(join(tempDirectory, 'home-'));
      const projectDirectory = join(home, 'project');
      mkdirSync(projectDirectory);
      execFileSync('git', ['init', '--quiet', projectDirectory]);
      const overrides = Object.fromEntries(CONFIG_VARIABLES.map((name) => [name, '']));
      const app = await launch({ env: { ...overrides, HOME: home, XDG_CONFIG_HOME: join(home, '.config') } });
      const directories = { modulesDirectory, home, projectDirectory };
      const addProgram: ConnectedProgram['addProgram'] = async (name) => {
        const driver: Driver = DRIVERS[name];
        if (!isFirstRun) driver.prepareHome?.(home, projectDirectory);
        await completeSetupDialog(app, name, hook);
        return (steps, options) => runs[runs.push(new ProgramRun(driver, steps, directories, options)) - 1];
      };
      return { app, home, projectDirectory, startRun: await addProgram(program), addProgram };
    });
    for (const run of runs) {
      await run.killProcessGroup();
      if (info.status !== info.expectedStatus) console.error(run.output.slice(-4000), run.results);
    }
    await removeTempDirectory(tempDirectory);
  },
});
