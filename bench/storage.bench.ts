/** The permanent disk usage of an action: its record, payload, files, custody events and indexes. */
import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { openTestVault, createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { openWorkspace } from '../electron/workspace/workspace.ts';
import type { JsonObject } from '../shared/json.ts';
import { createMaxRatioLine, type Line } from './line.ts';

const FILE_BYTES = 273_000;
const COMMANDS = [
  'git status --short && git diff --stat HEAD~%',
  'npx vitest run src/billing/invoice-%.test.ts --reporter verbose',
  'grep -rn "createSession%" src --include "*.ts" | head -20',
  'sed -n 1,%p src/components/checkout/payment-form.tsx',
];

/** Runs calls as the hook and a click do. Returns the kilobytes that each call after the first adds to the database. */
async function measureKilobytes(
  capability: string,
  callCount: number,
  createInput: (index: number) => JsonObject,
): Promise<number> {
  const home = createTemporaryHome();
  const hook = { wait_seconds: 600, session_id: randomUUID() };
  const sizes: number[] = [];
  for (const [from, to] of [
    [0, 1],
    [1, callCount + 1],
  ] as const) {
    const workspace = openWorkspace(await openTestVault({ home }), { log: console.error, timers: false });
    const { gate, agents, history } = workspace;
    const grants = { capabilities: ['*'], repositories: [], audit: false };
    const caller = workspace.authenticateToken(agents.createAgent('Claude Code', grants).token);
    for (let index = from; index < to; index += 1) {
      const idempotency_key = `claude-code:toolu_01${randomBytes(16).toString('base64url')}`;
      const action = await gate.proposeAction(caller, {
        capability,
        input: createInput(index),
        idempotency_key,
        hook,
      });
      await history.updateIndex();
      if (action.status === 'awaiting_approval') gate.approveActions([action]);
      gate.claimAction(action.id);
      gate.reportResult(action.id, { status: 'completed' });
    }
    await history.updateIndex();
    await workspace.close();
    sizes.push(statSync(workspace.vault.db.path).size);
  }
  return ((sizes[1] ?? NaN) - (sizes[0] ?? NaN)) / callCount / 1000;
}

function createCommand(index: number): JsonObject {
  return {
    command: COMMANDS[index % COMMANDS.length]?.replace('%', `${index}`),
    cwd: '/home/dev/projects/storefront',
    options: { description: 'Check the state of the project' },
  };
}

/** Each edit changes another word of the file that the edit before it produced. */
function createEditor(): (index: number) => JsonObject {
  const source = join(
    createRequire(import.meta.url).resolve('react-dom'),
    '../cjs/react-dom-client.production.js',
  );
  let text = readFileSync(source, 'utf8').slice(0, FILE_BYTES);
  return (index) => {
    const before = text;
    const offset = (index * 104_729) % (FILE_BYTES - 1000);
    text = before.slice(0, offset) + before.slice(offset).replace(/\w+/, `word${index}`);
    return { path: '/home/dev/projects/storefront/src/renderer.js', before, after: text };
  };
}

export default async function runBenchmark(): Promise<Line[]> {
  const command = await measureKilobytes('host.command.run', 1000, createCommand);
  const edit = await measureKilobytes('host.file.edit', 100, createEditor());
  return [
    createMaxRatioLine(1, { name: 'Disk for a hooked command', ours: command, baseline: 5, unit: 'KB' }),
    createMaxRatioLine(1, {
      name: 'Disk for a one-word edit of a 273 KB file seen before',
      ours: edit,
      baseline: 12,
      unit: 'KB',
    }),
  ];
}
