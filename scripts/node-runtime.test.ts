import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findStableNodePath } from '../client/launch/node-path.ts';
import { createTemporaryHome } from '../electron/custody/testing/vault.ts';
import { downloadOfficialNode, isSelfContained } from './node-runtime.ts';

test('a Node that is linked against shared libraries is not copied into a package', () => {
  expect(isSelfContained({ node_shared: false, node_shared_openssl: false })).toBe(true);
  expect(isSelfContained({ node_shared: true })).toBe(false);
  expect(isSelfContained({ node_shared: false, node_shared_libuv: true })).toBe(false);
});

describe.skipIf(process.platform === 'win32')('with symbolic links and tar.gz, so not on Windows', () => {
  test('the recorded path of Node is the link that an upgrade moves', () => {
    const root = realpathSync(createTemporaryHome());
    const directories = ['Cellar/26.1.0', 'fnm_multishells/1', 'other', 'bin'].map((name) =>
      join(root, name),
    );
    for (const directory of directories) mkdirSync(directory, { recursive: true });
    const [execPath, shellLink, otherNode, stableLink] = directories.map((directory) =>
      join(directory, 'node'),
    );
    for (const file of [execPath, otherNode]) writeFileSync(file, '');
    for (const link of [shellLink, stableLink]) symlinkSync(execPath, link);
    expect(findStableNodePath(execPath, directories.join(':'))).toBe(stableLink);
    expect(findStableNodePath(execPath, directories.slice(0, 3).join(':'))).toBe(execPath);
  });

  test('the official build is used only if it has its published digest', async () => {
    const root = createTemporaryHome();
    vi.stubEnv('XDG_CACHE_HOME', root);
    onTestFinished(() => void vi.unstubAllEnvs());
    const name = `node-${process.version}-${process.platform}-${process.arch}`;
    mkdirSync(join(root, name, 'bin'), { recursive: true });
    writeFileSync(join(root, name, 'bin/node'), 'official');
    const archive = execFileSync('tar', ['-cz', name], { cwd: root });
    let digest = hash('sha256', 'another file');
    const server = createServer(({ url }, response) =>
      response.end(url.endsWith('.txt') ? `${digest}  ${name}.tar.gz\n` : archive),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}`;

    await expect(downloadOfficialNode(url)).rejects.toMatchObject({ code: 'integrity' });
    digest = hash('sha256', archive);
    expect(readFileSync(await downloadOfficialNode(url), 'utf8')).toBe('official');
  });
});
