/** Everyday work through the real app's API, CLI and MCP server, each against the same without the gate. */
import { execFile, fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createTransport } from 'nodemailer';
import { resolveBuiltFile } from '../client/built-file.ts';
import { launchApp, type App } from '../e2e/support/app.ts';
import { createMaxRatioLine, computeMedian, type Line } from './line.ts';
import { measureInterleaved, RESPONSIVE_MS, measureElapsedMs } from './timing.ts';

const CLI_PATH = resolveBuiltFile('bin/countersign.cjs');

async function measureSend(app: App, name: string, bytes: number, rounds: number): Promise<Line> {
  const { smtp, username, password, address } = app.mail.settings;
  const direct = createTransport({
    host: smtp.host,
    port: smtp.port,
    ignoreTLS: true,
    auth: { user: username, pass: password },
  });
  const content = randomBytes(bytes);
  const createEmail = (round: number): { to: string; subject: string } => ({
    to: 'dana@client.example',
    subject: `${name} ${round}`,
  });
  const times = await measureInterleaved(
    rounds,
    async (round) => {
      const attachments = [{ filename: 'data.bin', content_base64: content.toString('base64') }];
      const { execution } = await app.api.proposeAction('email.send.external', {
        ...createEmail(round),
        body: 'Attached.',
        attachments,
      });
      await app.callChannel('actions.approve', {
        actions: [{ id: execution.execution_id, input_hash: execution.input_hash }],
      });
      if (!(await app.api.waitForAction(execution.execution_id)).receipt)
        throw new Error('The email got no receipt');
    },
    (round) =>
      direct.sendMail({
        ...createEmail(round),
        from: address,
        text: 'Attached.',
        attachments: [{ filename: 'data.bin', content }],
      }),
  );
  return createMaxRatioLine(2, {
    name: `${name}, from proposal to receipt, against nodemailer alone`,
    ...times,
  });
}

async function measureCommands(app: App): Promise<Line[]> {
  // Extra certificates are read by every Node process as it starts, which would understate the ratios.
  const env = { COUNTERSIGN_HOME: app.home, COUNTERSIGN_TOKEN: app.practice.token };
  const runNode = (...args: string[]): Promise<unknown> =>
    promisify(execFile)(process.execPath, args, { env });
  async function listTools(...args: string[]): Promise<void> {
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
    await client.listTools();
    void client.close();
  }
  const status = await measureInterleaved(
    15,
    () => runNode(CLI_PATH, 'status'),
    () => runNode('-e', '0'),
  );
  const mcp = await measureInterleaved(
    9,
    () => listTools(CLI_PATH, 'mcp'),
    () => listTools(join(import.meta.dirname, 'mcp/echo-server.js')),
  );
  return [
    createMaxRatioLine(3, { name: 'countersign status, whole process, against node -e 0', ...status }),
    createMaxRatioLine(1.5, {
      name: 'countersign mcp until its tools are listed, against a one-tool server',
      ...mcp,
    }),
  ];
}

async function measureUnderLoad(app: App): Promise<Line[]> {
  const grants = { capabilities: ['*'], repositories: [], audit: false };
  const loop = fork(join(import.meta.dirname, 'interfaces/loop.ts'), [app.practice.socket]);
  await once(loop, 'message');
  const [pairing] = await app.callChannel('pairing.list', undefined);
  await app.callChannel('pairing.confirm', { id: pairing?.id ?? '', name: 'Loop', grants });
  await once(loop, 'message');
  const times = { agent: [] as number[], window: [] as number[] };
  for (let round = 0; round < 100; round += 1) {
    times.agent.push(
      await measureElapsedMs(() =>
        app.api.proposeAction('agent.plan.prepare', { title: `${round}`, steps: ['Go'] }),
      ),
    );
    times.window.push(await measureElapsedMs(() => app.callChannel('gate.state', undefined)));
  }
  loop.kill();
  const createLine = (label: string, samples: number[]): Line =>
    createMaxRatioLine(1, {
      name: `${label} while one agent loops`,
      ours: computeMedian(samples),
      baseline: RESPONSIVE_MS,
      unit: 'ms',
    });
  return [createLine("Another agent's action", times.agent), createLine('A window call', times.window)];
}

export default async function runBenchmark(): Promise<Line[]> {
  const app = await launchApp();
  try {
    return [
      await measureSend(app, 'An email with 1 KB attached', 1000, 15),
      await measureSend(app, 'An email with 25 MB attached', 25_000_000, 3),
      ...(await measureCommands(app)),
      ...(await measureUnderLoad(app)),
    ];
  } finally {
    await app.close();
  }
}
