/** The latency that the gate adds to an allowed MCP call, relative to a direct call to its server. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { resolveBuiltFile } from '../client/built-file.ts';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { createMaxRatioLine, computeMedian, type Line } from './line.ts';

const ECHO_SERVER = join(import.meta.dirname, 'mcp/echo-server.js');
const RELAY = join(import.meta.dirname, 'mcp/relay.js');

/** Jobs are interleaved, so that system load affects them equally. The first half of `rounds` is warm-up. */
interface Schedule {
  readonly rounds: number;
  readonly calls: number;
  readonly characters: number;
}
const SMALL: Schedule = { rounds: 40, calls: 50, characters: 1024 };
const LARGE: Schedule = { rounds: 10, calls: 6, characters: 2 ** 20 };

type Job = (text: string) => unknown;

async function connectClient(args: string[], env: Record<string, string> = {}): Promise<Client> {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  await client.listTools();
  return client;
}

export default async function (): Promise<Line[]> {
  const socket = join(createTemporaryHome(), 'relay.sock');
  const app = fork(join(import.meta.dirname, 'mcp/app.ts'), [ECHO_SERVER]);
  const relayApp = fork(RELAY, [socket, ECHO_SERVER], { execArgv: [] });
  const [[env]] = (await Promise.all([once(app, 'message'), once(relayApp, 'message')])) as [
    [Record<string, string>],
    unknown,
  ];
  const server = await connectClient([ECHO_SERVER]);
  const relay = await connectClient([RELAY, socket]);
  const bridge = await connectClient([resolveBuiltFile('cli/main.js'), 'mcp'], env);

  /** With `back`, the server answers with the text. */
  const createJobs = (back?: true): Record<'direct' | 'relayed' | 'gated', Job> => ({
    direct: (text) => server.callTool({ name: 'note', arguments: { text, back } }),
    relayed: (text) => relay.callTool({ name: 'note', arguments: { text, back } }),
    async gated(text) {
      const last = (await bridge.callTool({ name: 'mcp_echo_note', arguments: { text, back } })).content.at(
        -1,
      );
      if (last?.type !== 'text' || !last.text.includes('"receipt_id"')) {
        throw new Error(`A call got no receipt: ${JSON.stringify(last)}`);
      }
    },
  });
  const small = await measureJobs(SMALL, createJobs());
  const large = await measureJobs(LARGE, createJobs(true));

  await Promise.all([server.close(), relay.close(), bridge.close()]);
  await Promise.all([app, relayApp].map((child) => (child.disconnect(), once(child, 'exit'))));
  const createLine = (name: string, times: typeof large, maxRatio: number): Line =>
    createMaxRatioLine(maxRatio, {
      name: `Time added to ${name}`,
      ours: times('gated') - times('direct'),
      baseline: times('relayed') - times('direct'),
      unit: 'ms',
    });
  return [
    createLine('an allowed MCP call, against a relay with no gate', small, 1.5),
    createLine('a call of 1 MB each way, against that relay', large, 2),
  ];
}

/** Returns a lookup of each job's median time in milliseconds. */
async function measureJobs<Name extends string>(
  { rounds, calls, characters }: Schedule,
  jobs: Record<Name, Job>,
): Promise<(name: Name) => number> {
  const samples: { name: string; ms: number }[] = [];
  for (let round = 0; round < rounds; round += 1) {
    for (const [name, job] of Object.entries<Job>(jobs)) {
      for (let call = 0; call < calls; call += 1) {
        const text = `Note ${round}.${call} `.padEnd(characters, 'on the quarterly figures ');
        const started = performance.now();
        await job(text);
        if (round >= rounds / 2) samples.push({ name, ms: performance.now() - started });
      }
    }
  }
  return (name) => computeMedian(samples.filter((sample) => sample.name === name).map(({ ms }) => ms));
}
