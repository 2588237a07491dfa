/** The two processes of a hooked command that runs by rule, each relative to Node's own start-up. */
import { fork, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { resolveBuiltFile } from '../client/built-file.ts';
import { createMaxRatioLine, type Line } from './line.ts';
import { measureInterleaved } from './timing.ts';

const ROUND_COUNT = 20;
const MAX_RATIO = 1.5;

function runNode(args: readonly string[], env: Record<string, string>, input = ''): void {
  const { status, stderr } = spawnSync(process.execPath, args, { env, input, encoding: 'utf8' });
  if (status !== 0) throw new Error(`node ${args.join(' ')} exited with ${status}: ${stderr}`);
}

export default async function measureHook(): Promise<Line[]> {
  const app = fork(join(import.meta.dirname, 'mcp/app.ts'), [
    join(import.meta.dirname, 'mcp/echo-server.js'),
  ]);
  try {
    const [env] = (await once(app, 'message')) as [Record<string, string>];
    const lines: Line[] = [];
    for (const eventName of ['PreToolUse', 'PostToolUse']) {
      const runHook = (round: number): void => {
        const event = {
          hook_event_name: eventName,
          session_id: `session-${round}`,
          cwd: import.meta.dirname,
          tool_name: 'Bash',
          tool_input: { command: `echo ${round}` },
          tool_use_id: `call-${round}`,
        };
        runNode([resolveBuiltFile('cli/main.js'), 'hook', '--wait', '5'], env, JSON.stringify(event));
      };
      const times = await measureInterleaved(ROUND_COUNT, runHook, () => runNode(['-e', '0'], env));
      lines.push(
        createMaxRatioLine(MAX_RATIO, { name: `Hook process, ${eventName}, against node -e 0`, ...times }),
      );
    }
    return lines;
  } finally {
    app.disconnect();
  }
}
