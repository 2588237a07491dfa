/** What `countersign run` adds to a command's time, against what the sandbox runtime's own `srt` adds. */
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { resolveBuiltFile } from '../client/built-file.ts';
import { createMaxRatioLine, type Line } from './line.ts';
import { measureInterleaved } from './timing.ts';

const ROUND_COUNT = 15;
const MAX_RATIO = 1.5;
const BARE_RUNTIME = fileURLToPath(new URL('cli.js', import.meta.resolve('@anthropic-ai/sandbox-runtime')));

export default async function measureRun(): Promise<Line[]> {
  const app = fork(join(import.meta.dirname, 'mcp/app.ts'), [
    join(import.meta.dirname, 'mcp/echo-server.js'),
  ]);
  const home = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  try {
    const [agentEnv] = (await once(app, 'message')) as [Record<string, string>];
    const cwd = join(home, 'project');
    const env = { ...agentEnv, HOME: home, PATH: process.env['PATH'] };
    const runCommand = (file: string, ...args: string[]) => execFileSync(file, args, { cwd, env });
    mkdirSync(cwd);
    runCommand('git', 'init', '--quiet');
    const settingsFile = join(home, 'settings.json');
    const network = { allowedDomains: [], deniedDomains: [] };
    const filesystem = { allowWrite: [cwd], denyWrite: [], denyRead: [] };
    writeFileSync(settingsFile, JSON.stringify({ network, filesystem }));

    const unconfined = await measureInterleaved(
      ROUND_COUNT,
      () => runCommand('true'),
      () => {},
    );
    const { ours, baseline, unit } = await measureInterleaved(
      ROUND_COUNT,
      () => runCommand(process.execPath, resolveBuiltFile('cli/main.js'), 'run', '--', 'true'),
      () => runCommand(process.execPath, BARE_RUNTIME, '--settings', settingsFile, 'true'),
    );
    const name = 'Time that starting a run adds, against the bare sandbox runtime';
    return [
      createMaxRatioLine(MAX_RATIO, {
        name,
        ours: ours - unconfined.ours,
        baseline: baseline - unconfined.ours,
        unit,
      }),
    ];
  } finally {
    app.disconnect();
    rmSync(home, { recursive: true, force: true });
  }
}
