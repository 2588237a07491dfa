import { once } from 'node:events';
import { connect as connectSocket, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startApi } from '../electron/api/server.ts';
import { startHarness } from '../electron/workspace/testing/harness.ts';
import { connect } from './client.ts';
import { guard } from './guard.ts';
import { waitForPendingAction } from './testing/agent.ts';

test('a request over a forwarded socket survives a dropped tunnel', async () => {
  const harness = await startHarness();
  const socket = join(harness.home, 'forwarded.sock');
  const client = connect({ socket, token: harness.token });
  const proposal = {
    capability: 'host.command.run',
    input: { command: 'make', cwd: '/srv' },
    idempotency_key: 'k',
  };
  await expect(client.propose(proposal)).rejects.toMatchObject({ code: 'not_running' });

  const ends: Socket[] = [];
  const tunnel = createServer((near) => {
    const far = connectSocket(harness.socket);
    ends.push(near, far);
    near.pipe(far).pipe(near);
  });
  const dropConnections = () => ends.forEach((end) => end.destroy());
  onTestFinished(() => (tunnel.close(), dropConnections()));
  await once(tunnel.listen(socket), 'listening');

  const pendingProposal = client.propose(proposal, { wait: 30 });
  const { id } = await waitForPendingAction(harness);
  dropConnections();
  await expect(pendingProposal).rejects.toMatchObject({ code: 'connection_lost' });
  expect((await client.propose(proposal)).execution.execution_id).toBe(id);
});

test('a wait that the app ends by closing gives the id, and says that the request is kept', async () => {
  const harness = await startHarness();
  const home = join(harness.home, 'second');
  const api = await startApi({ home, getWorkspace: () => harness.workspace, log() {} });
  const client = connect({ home, token: harness.token });
  const answer = vi.spyOn(harness.workspace.gate, 'waitForAnswer');
  const createInput = (command: string) => ({ command, cwd: '/srv' });
  const proposed = client.propose(
    { capability: 'host.command.run', input: createInput('make') },
    { wait: 600 },
  );
  const guarded = guard(client, 'host.command.run', () => 0)(createInput('ls')).catch((error) => error);
  await vi.waitUntil(() => answer.mock.calls.filter(([, ms]) => ms === 300_000).length === 2, {
    timeout: 30_000,
  });
  await api.close();

  const lastKnownAnswer = {
    execution: { status: 'awaiting_approval' },
    message: expect.stringContaining('is kept'),
  };
  expect(await proposed).toMatchObject(lastKnownAnswer);
  expect(await guarded).toMatchObject({ code: 'awaiting_approval', answer: lastKnownAnswer });
});
