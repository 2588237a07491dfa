import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { chromium, expect } from '@playwright/test';
import type { PracticeInfo } from '../../practice/practice.ts';
import { createAgentApi } from './api.ts';
import { removeTempDirectory } from './app.ts';
import { test as base } from './test.ts';

const START_POLL_OPTIONS = { timeout: 90_000 };
const EMAIL = { to: ['dana@client.example'], subject: 'Quote 118', body: 'The price is as we discussed.' };

/** A child process that leads its own process group. */
export class Program {
  output = '';
  readonly child;
  readonly exited: Promise<number | null>;

  constructor(command: string, args: readonly string[], env: NodeJS.ProcessEnv = {}) {
    this.child = spawn(command, args, { env: { ...process.env, ...env }, detached: true });
    for (const stream of [this.child.stdout, this.child.stderr])
      stream.on('data', (chunk) => (this.output += chunk));
    this.exited = once(this.child, 'exit').then(([code]) => code);
  }

  async waitForOutput(pattern: RegExp) {
    await expect.poll(() => this.output, START_POLL_OPTIONS).toMatch(pattern);
    return pattern.exec(this.output) ?? [];
  }

  /** Connects to the window over CDP. Requires `--remote-debugging-port=0`. */
  async connectToPage() {
    const [endpoint = ''] = await this.waitForOutput(/ws:\/\/127\.0\.0\.1\S+/);
    const [context] = (await chromium.connectOverCDP(endpoint)).contexts();
    return context!.pages()[0] ?? context!.waitForEvent('page');
  }

  async waitForPractice(home: string): Promise<PracticeInfo> {
    await this.waitForOutput(/practice workspace is ready/);
    return JSON.parse(readFileSync(join(home, 'practice.json'), 'utf8'));
  }

  async killGroup() {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return;
    if (process.platform === 'win32') spawn('taskkill', ['/pid', String(this.child.pid), '/t', '/f']);
    else process.kill(-this.child.pid!, 'SIGKILL');
    await this.exited;
  }
}

/** `tempDirectory` has a space in its name. Processes from `startProgram` are killed after the test. */
export const test = base.extend<{
  tempDirectory: string;
  startProgram: (...args: ConstructorParameters<typeof Program>) => Program;
}>({
  tempDirectory: async ({}, use) => {
    const directory = mkdtempSync(join(tmpdir(), 'countersign test-'));
    await use(directory);
    await removeTempDirectory(directory);
  },
  startProgram: async ({ tempDirectory: _outlivesThePrograms }, use) => {
    const programs: Program[] = [];
    await use((...args) => programs[programs.push(new Program(...args)) - 1]!);
    for (const program of programs) await program.killGroup();
  },
});

export function listSentMail({ mail_dir }: PracticeInfo) {
  return existsSync(mail_dir) ? readdirSync(mail_dir).filter((file) => file.endsWith('.eml')) : [];
}

/** Proposes an email and approves it in the program's window. Returns the CLI arguments that verify its chain. */
export async function sendOneEmail(program: Program, practice: PracticeInfo, directory: string) {
  const api = createAgentApi(practice);
  const id = (await api.proposeAction('email.send.external', EMAIL)).execution.execution_id;
  expect(listSentMail(practice)).toEqual([]);
  await (await program.connectToPage()).getByRole('button', { name: 'Approve', exact: true }).click();
  expect((await api.waitForAction(id)).execution.status).toBe('completed');
  expect(listSentMail(practice)).toHaveLength(1);
  const [chain, keys] = [join(directory, 'chain.json'), join(directory, 'keys.json')];
  writeFileSync(chain, JSON.stringify(await api.chain(id)));
  writeFileSync(keys, JSON.stringify(await api.keys()));
  return ['verify', chain, '--keys', keys];
}

/** Runs a plan through `countersign mcp` with the official client and an empty PATH. Returns the result as JSON. */
export async function runPlanOverMcp(
  [command, ...args]: readonly [string, ...string[]],
  home: string,
  token: string,
) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { PATH: '', COUNTERSIGN_HOME: home, COUNTERSIGN_TOKEN: token };
  await client.connect(new StdioClientTransport({ command, args: [...args, 'mcp'], env }));
  try {
    return JSON.stringify(
      await client.callTool({ name: 'agent_plan_prepare', arguments: { title: 'Plan', steps: ['One'] } }),
    );
  } finally {
    await client.close();
  }
}
