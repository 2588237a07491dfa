import { cpSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Command } from 'commander';
import { build, type Configuration } from 'electron-builder';
import { resolveAnyElectron } from '../client/launch/electron.ts';
import { isTestRuntime, TEST_RUNTIME_VERSION } from '../client/launch/test-runtime.ts';
import { Refusal } from '../shared/refusal.ts';
import { buildBundles } from './bundle.ts';
import { stageNode } from './node-runtime.ts';
import { ROOT } from './root.ts';

/** Copies a package with its dependencies, and with this system's prebuilt binaries only. */
function copyPackage(name: string, outputDirectory: string): void {
  const source = join(ROOT, 'node_modules', name);
  const filter = (path: string): boolean =>
    basename(dirname(path)) !== 'prebuilds' || basename(path) === `${process.platform}-${process.arch}`;
  cpSync(source, join(outputDirectory, name), { recursive: true, filter });
  const { dependencies = {} } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8')) as {
    dependencies?: Record<string, string>;
  };
  for (const dependency of Object.keys(dependencies)) copyPackage(dependency, outputDirectory);
}

/** What the command line needs beside the archive: a Node, the remote helper's launcher and its one native module. */
async function stageResources(): Promise<void> {
  const resources = join(ROOT, 'release/resources');
  const unpacked = join(resources, 'app.asar.unpacked');
  rmSync(resources, { recursive: true, force: true });
  mkdirSync(unpacked, { recursive: true });
  await stageNode(join(resources, 'runtime'));
  cpSync(join(ROOT, 'assets/git-remote-countersign'), join(resources, 'bin/git-remote-countersign'));
  copyPackage('sodium-native', join(unpacked, 'dist/cli/node_modules'));
}

function createTestRuntimeConfig(electron: string): Configuration {
  console.error('Building on the test runtime. The result is for tests only.');
  return { electronDist: dirname(electron), electronVersion: TEST_RUNTIME_VERSION };
}

const { dir } = new Command('npm run package --')
  .option('--dir', 'build only the unpacked directory')
  .parse()
  .opts<{ dir?: true }>();

const electron = await resolveAnyElectron();
if (isTestRuntime(electron) && !dir) {
  throw new Refusal(
    'no_electron',
    'Installers are built only on the official Electron. Try --dir for a test build.',
  );
}
await buildBundles();
await stageResources();
await build({
  projectDir: ROOT,
  dir,
  publish: 'never',
  config: {
    // A .deb must name the project's address.
    extraMetadata: { homepage: process.env['HOMEPAGE'] },
    ...(isTestRuntime(electron) && createTestRuntimeConfig(electron)),
  },
});
