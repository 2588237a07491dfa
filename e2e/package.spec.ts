import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { openPractice } from '../practice/practice.ts';
import { waitUntilOpen } from '../practice/probe.ts';
import { ROOT } from '../scripts/root.ts';
import { createAgentApi } from './support/api.ts';
import { TEST_FLAGS } from './support/app.ts';
import { runPlanOverMcp, sendOneEmail, test } from './support/process.ts';
import { startInspectingProxy } from './support/proxy.ts';
import { expect } from './support/test.ts';

/** Paths of the executable, the resources directory and the bundled Node, in the unpacked directory. */
const LAYOUTS: Partial<Record<NodeJS.Platform, [string, string, string]>> = {
  linux: ['countersign-app', 'resources', 'runtime/node'],
  win32: ['Countersign.exe', 'resources', 'runtime/node.exe'],
  darwin: [
    'Countersign.app/Contents/MacOS/Countersign',
    'Countersign.app/Contents/Resources',
    'runtime/node',
  ],
};
const [EXECUTABLE, RESOURCES, NODE] = LAYOUTS[process.platform]!;
let unpacked: string;

test.beforeAll(() => {
  test.setTimeout(300_000);
  execSync('npm run -s package -- --dir', { cwd: ROOT, stdio: 'pipe' });
  const directories = readdirSync(join(ROOT, 'release')).map((name) => join(ROOT, 'release', name));
  unpacked = directories.find((directory) => existsSync(join(directory, EXECUTABLE)))!;
});

test('the package has its fuses set, and contains no fake service', async () => {
  const wire = await getCurrentFuseWire(join(unpacked, EXECUTABLE));
  const isFuseEnabled = (fuse: keyof typeof FuseV1Options) =>
    String.fromCharCode(Number(wire[FuseV1Options[fuse]])) === '1';
  const on = [
    'EnableCookieEncryption',
    'OnlyLoadAppFromAsar',
    'EnableEmbeddedAsarIntegrityValidation',
  ] as const;
  const off = [
    'RunAsNode',
    'EnableNodeOptionsEnvironmentVariable',
    'EnableNodeCliInspectArguments',
    'GrantFileProtocolExtraPrivileges',
  ] as const;
  expect([...on, ...off].filter(isFuseEnabled)).toEqual(on);

  const archive = readFileSync(join(unpacked, RESOURCES, 'app.asar'), 'latin1');
  expect(
    ['awaiting_approval', 'sample-reviewer', 'SMTPServer'].filter((text) => archive.includes(text)),
  ).toEqual(['awaiting_approval']);
  const besideArchive = join(unpacked, RESOURCES, 'app.asar.unpacked');
  expect(readdirSync(join(besideArchive, 'dist')).toSorted()).toEqual(['cli', 'git', 'hook']);
  if (process.platform !== 'win32') {
    const helper = join(besideArchive, '../bin/git-remote-countersign');
    const input = 'capabilities\n';
    expect(execFileSync(helper, ['origin', 'https://git.example.com/app'], { input }).toString()).toBe(
      'connect\n\n',
    );
  }
  const extensions = readdirSync(join(besideArchive, 'node_modules'), {
    recursive: true,
    withFileTypes: true,
  })
    .filter((entry) => entry.isFile())
    .map(({ name }) => extname(name));
  expect([...new Set(extensions)]).toEqual(['.node']);
});

test('the package completes an approval, and its own Node runs the command line', async ({
  tempDirectory,
  startProgram,
}) => {
  const home = join(tempDirectory, 'home');
  const practice = await openPractice(home, { ownKeychain: true });
  const proxy = await startInspectingProxy(tempDirectory);
  const flags = [...TEST_FLAGS, `--home=${home}`, '--practice', '--remote-debugging-port=0'];
  // On Linux, a shell stands for the desktop session, whose variables the app inherits.
  const session = process.platform === 'linux' ? ['sh', '-c', '"$@"; exit', 'sh'] : [];
  const [program, ...args] = [...session, join(unpacked, EXECUTABLE), ...flags];
  const app = startProgram(program!, args, {
    ...practice.env,
    HTTPS_PROXY: proxy.url,
    NODE_EXTRA_CA_CERTS: proxy.certificateFile,
  });
  try {
    await waitUntilOpen(home, AbortSignal.timeout(60_000));
    const verify = await sendOneEmail(app, practice.info, tempDirectory);

    const [node, cli] = [NODE, 'app.asar.unpacked/dist/cli/main.js'].map((path) =>
      join(unpacked, RESOURCES, path),
    ) as [string, string];
    expect(await runPlanOverMcp([node, cli], home, practice.info.token)).toContain('completed');
    expect(execFileSync(node, [cli, ...verify]).toString()).toMatch(/^Verified/);
    if (process.platform === 'linux') {
      const cwd = join(tempDirectory, 'user/project');
      mkdirSync(cwd, { recursive: true });
      const env = { PATH: process.env.PATH, HOME: dirname(cwd), COUNTERSIGN_TOKEN: practice.info.token };
      const args = [cli, 'run', '--home', home, '--', 'countersign', 'rules', 'check', 'ls'];
      expect(execFileSync(node, args, { cwd, env }).toString()).toContain('Reason:');
    }

    // The shell grammar is WebAssembly, which is loaded from the archive.
    const command = { command: 'ls | wc -l', cwd: ROOT };
    const { execution } = await createAgentApi(practice.info).proposeAction('host.command.run', command);
    expect(execution.status).toBe('approved');

    // A file this long goes to worker threads, which load their code from the archive.
    const [, chain, , keys] = verify as [string, string, string, string];
    writeFileSync(chain, `${readFileSync(chain, 'utf8')}\n`.repeat(3000));
    const params = { job: 'verify', path: chain, keys };
    const reply = await (
      await app.connectToPage()
    ).evaluate(`countersign.call('evidence.verify', ${JSON.stringify(params)})`);
    expect(reply).toMatchObject({ ok: true, value: { count: 3000 } });
    const { stdout } = spawnSync(node, [cli, ...verify, '--json'], { encoding: 'utf8' });
    expect(JSON.parse(stdout)).toMatchObject({ count: 3000 });

    if (process.platform !== 'linux') return;
    // The fuse that is off for NODE_OPTIONS makes Node ignore NODE_EXTRA_CA_CERTS, so the app reads that itself.
    const smtp = { host: 'smtp.corp.example', port: practice.mail.settings.smtp.port, security: 'tls' };
    const settings = JSON.stringify({ ...practice.mail.settings, smtp });
    expect(
      await (await app.connectToPage()).evaluate(`countersign.call('mail.connect', ${settings})`),
    ).toMatchObject({
      ok: true,
    });
  } finally {
    await app.killGroup();
    await practice.close();
  }
});

test('the package opens no real workspace with remote debugging on', async ({ launch, startProgram }) => {
  const real = await launch({ practice: false });
  await real.callChannel('workspace.create', { passphrase: 'correct horse battery' });
  await real.stop();
  const startPackagedApp = (...flags: string[]) =>
    startProgram(join(unpacked, EXECUTABLE), [...real.flags, ...flags], real.env);

  const debugged = startPackagedApp('--remote-debugging-port=0');
  expect(await debugged.exited).toBe(1);
  await debugged.waitForOutput(/does not open with remote debugging on/);

  const disguised = startPackagedApp('--remote-debugging-port=0', '--practice');
  expect(await disguised.exited).toBe(1);
  await disguised.waitForOutput(/is a real workspace/);
});
