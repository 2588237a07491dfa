import { exec, execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import manifest from '../../package.json' with { type: 'json' };
import { resolveBuiltFile } from '../built-file.ts';
import { getCachedDirectory } from './cache.ts';
import { findStableNodePath } from './node-path.ts';
import { runChild } from './service.ts';
import { resolveTestRuntime } from './test-runtime.ts';

const require = createRequire(import.meta.url);

/** A checkout has the `electron` package. An installed copy fetches it when first needed, so agents never do. */
async function resolveElectronPackage(): Promise<string> {
  const checkoutPath = join(dirname(resolveBuiltFile('cli/main.js')), '../../node_modules/electron');
  if (existsSync(checkoutPath)) return checkoutPath;
  const version = manifest.devDependencies.electron;
  const directory = await getCachedDirectory(`electron-package-${version}`, async (cwd) => {
    await promisify(exec)(
      `npm install --prefix . --no-global --ignore-scripts --no-audit electron@${version}`,
      { cwd },
    );
    return cwd;
  });
  return join(directory, 'node_modules', 'electron');
}

/**
 * Returns `COUNTERSIGN_ELECTRON`, else the official Electron, downloading it if necessary. Null if the download
 * fails.
 */
export async function findTrustedElectron(): Promise<string | null> {
  const configuredPath = process.env['COUNTERSIGN_ELECTRON'];
  if (configuredPath) return configuredPath;
  try {
    const directory = await resolveElectronPackage();
    if (!existsSync(join(directory, 'path.txt'))) {
      console.error(`Downloading Electron ${manifest.devDependencies.electron}`);
      await promisify(execFile)(process.execPath, [join(directory, 'install.js')]);
    }
    return require(directory) as string;
  } catch {
    console.error('The official Electron could not be downloaded.');
    return null;
  }
}

/** For tests and practice workspaces only. */
export async function resolveAnyElectron(): Promise<string> {
  const trusted = await findTrustedElectron();
  if (!trusted) console.error('Using the test runtime instead.');
  return trusted ?? resolveTestRuntime();
}

/** Chromium will not start as root with its process sandbox on. */
export const ROOT_FLAGS = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

export function createAppEnvironment(overrides: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  // Editors that are built on Electron leave this set in their terminals.
  const { ELECTRON_RUN_AS_NODE: _, ...inherited } = process.env;
  return { ...inherited, COUNTERSIGN_NODE: findStableNodePath(), ...overrides };
}

export function runApp(electron: string, flags: readonly string[], env?: NodeJS.ProcessEnv): Promise<number> {
  return runChild(
    electron,
    [resolveBuiltFile('main/main.cjs'), ...ROOT_FLAGS, ...flags],
    createAppEnvironment(env),
  );
}
