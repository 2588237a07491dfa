import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTemporaryHome } from '../../../electron/custody/testing/vault.ts';
import { removeTemporaryFiles } from '../../../electron/workspace/temporary-files.ts';
import { resolveBuiltFile } from '../../built-file.ts';
import { ensureCliBuilt } from '../../testing/cli.ts';

test.skipIf(process.platform === 'win32').for(['SIGKILL', 'SIGHUP'])(
  'an export that gets %s leaves no partial file past the next start',
  async (signal) => {
    await ensureCliBuilt();
    const [home, cwd] = [createTemporaryHome(), createTemporaryHome()];
    const socket = join(home, 'stalled.sock');
    const server = createServer((_request, response) => response.write('{}\n')).listen(socket);
    onTestFinished(() => void server.close());
    const env = { COUNTERSIGN_HOME: home, COUNTERSIGN_SOCKET: socket, COUNTERSIGN_TOKEN: 'cs_test' };
    const args = [resolveBuiltFile('bin/countersign.cjs'), 'export', '--out', 'all.jsonl'];
    const child = spawn(process.execPath, args, { cwd, env, stdio: 'ignore' });
    await vi.waitFor(() => expect(readdirSync(cwd)).toEqual([expect.stringMatching(/\.partial$/)]), 20_000);
    child.kill(signal);
    await once(child, 'exit');
    if (signal === 'SIGKILL') removeTemporaryFiles(home);
    expect(readdirSync(cwd)).toEqual([]);
  },
);
