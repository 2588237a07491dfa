/**
 * For bench/agent-hook.bench.ts: `node time-hooks.ts ROUND_COUNT`, with a workspace in the environment. Prints the time
 * of each tool call of the real Claude Code with no hook, with cc-safety-net's, and with each form of ours.
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { resolveBuiltFile } from '../../../client/built-file.ts';
import { claudeCode } from '../../../client/programs/claude-code.ts';
import { ROOT } from '../../../scripts/root.ts';
import { DRIVERS } from './drivers.ts';
import { installPrograms } from './install.ts';
import { ProgramRun } from './program-run.ts';

const roundCount = Number(process.argv[2]);
const driver = DRIVERS['claude-code'];
const modulesDirectory = await installPrograms();
const tempDirectory = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
const tokenFile = join(tempDirectory, 'token');
writeFileSync(tokenFile, process.env['COUNTERSIGN_TOKEN']!);

const createCommand = (subcommand: string) => ({
  command: process.execPath,
  args: [
    resolveBuiltFile('cli/main.js'),
    subcommand,
    '--home',
    process.env['COUNTERSIGN_HOME']!,
    '--token-file',
    tokenFile,
  ],
});

/** The entries that set-up writes for that version of Claude Code. */
function createHooks(programVersion?: string) {
  const context = {
    home: '',
    env: {},
    platform: process.platform,
    serverName: 'countersign',
    approvalMark: '',
  };
  const commands = { mcp: createCommand('mcp'), hook: createCommand('hook') };
  const { patches } = claudeCode.createConfig({
    ...context,
    ...commands,
    tokenFile,
    programVersion,
    readSetting() {},
  });
  const entries = patches.flatMap((patch) => patch.entries).filter(({ path }) => path[0] === 'hooks');
  return Object.fromEntries(entries.map(({ path, value }) => [path[1], [value]]));
}

const peerScript = join(ROOT, 'node_modules/cc-safety-net/dist/bin/cc-safety-net.js');
const peerCommand = `'${process.execPath}' '${peerScript}' hook --claude-code`;
const HOOKS = {
  none: {},
  peer: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: peerCommand }] }] },
  bridge: createHooks('2.1.361'),
  process: createHooks(),
};

/** Starts Claude Code, and returns a function that times one more tool call. */
async function startProgram(hooks: object) {
  const home = mkdtempSync(join(tempDirectory, 'home-'));
  const projectDirectory = join(home, 'project');
  execFileSync('git', ['init', '--quiet', projectDirectory]);
  driver.prepareHome(home, projectDirectory);
  const [statePath, settingsPath] = [join(home, '.claude.json'), join(home, '.claude/settings.json')];
  const mcpServers = { countersign: { type: 'stdio', ...createCommand('mcp') } };
  writeFileSync(statePath, JSON.stringify({ ...JSON.parse(readFileSync(statePath, 'utf8')), mcpServers }));
  mkdirSync(dirname(settingsPath));
  writeFileSync(settingsPath, JSON.stringify({ hooks }));

  let idle = Promise.withResolvers<void>();
  let released = Promise.withResolvers<string>();
  const takeStep = async () => {
    idle.resolve();
    return { shell: await released.promise };
  };
  const steps = Array.from({ length: roundCount + 1 }, () => takeStep);
  const run = new ProgramRun(driver, steps, { modulesDirectory, home, projectDirectory });
  const waitUntilIdle = () =>
    Promise.race([
      idle.promise,
      run.exitCode.then(() => Promise.reject(new Error(`Claude Code exited: ${run.output}`))),
    ]);
  await waitUntilIdle();
  return {
    run,
    async timeCall(round: number): Promise<number> {
      const { resolve: releaseStep } = released;
      [idle, released] = [Promise.withResolvers(), Promise.withResolvers()];
      const start = performance.now();
      releaseStep(`echo round-${round}`);
      await waitUntilIdle();
      if (!run.results[round].startsWith(`round-${round}`)) throw new Error(run.results[round]);
      return performance.now() - start;
    },
  };
}

const names = Object.keys(HOOKS);
const programs = await Promise.all(Object.values(HOOKS).map(startProgram));
try {
  const times = Object.fromEntries(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round < roundCount; round += 1) {
    for (const [index, name] of names.entries()) times[name].push(await programs[index].timeCall(round));
  }
  console.log(JSON.stringify(times));
} finally {
  for (const { run } of programs) await run.killProcessGroup();
  rmSync(tempDirectory, { recursive: true });
}
