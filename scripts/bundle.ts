import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { BUNDLES, type Bundle, type BundleName } from './bundles.ts';
import { ROOT } from './root.ts';

const FINGERPRINT_FILE = '.sources';
const BUILD_INPUTS = ['package.json', 'package-lock.json', 'scripts/bundles.ts', 'scripts/bundle.ts'];
const TEST_FILE = /\.test\.tsx?$|[\\/]testing[\\/]/;

function listFilesRecursively(path: string): string[] {
  if (!existsSync(path)) return [];
  return statSync(path).isDirectory()
    ? readdirSync(path).flatMap((name) => listFilesRecursively(join(path, name)))
    : [path];
}

function computeFingerprint(sources: readonly string[]): string {
  const hash = createHash('sha256');
  const files = [...sources, ...BUILD_INPUTS].flatMap((source) => listFilesRecursively(join(ROOT, source)));
  for (const file of files) {
    if (!TEST_FILE.test(file.slice(ROOT.length)))
      hash.update(file.slice(ROOT.length)).update(readFileSync(file));
  }
  return hash.digest('hex');
}

async function buildIfStale(name: BundleName): Promise<void> {
  const { sources, config, onBuilt }: Bundle = BUNDLES[name];
  const outputDirectory = join(ROOT, 'dist', name);
  const expectedFingerprint = computeFingerprint(sources);
  const isFresh = (): boolean =>
    existsSync(join(outputDirectory, FINGERPRINT_FILE)) &&
    readFileSync(join(outputDirectory, FINGERPRINT_FILE), 'utf8') === expectedFingerprint;
  if (isFresh()) return;

  // Built in a temporary directory and renamed, so that a failed or concurrent build leaves no partial bundle.
  const temporaryDirectory = `${outputDirectory}.${process.pid}`;
  const { build, mergeConfig } = await import('vite');
  mkdirSync(temporaryDirectory, { recursive: true });
  try {
    await build(
      mergeConfig(config, {
        root: join(ROOT, config.root ?? ''),
        configFile: false,
        publicDir: false,
        logLevel: 'error',
        // A test runner sets NODE_ENV, which would otherwise select React's development build.
        define: { 'process.env.NODE_ENV': '"production"' },
        oxc: { jsx: { development: false } },
        build: {
          outDir: temporaryDirectory,
          reportCompressedSize: false,
          license: { fileName: 'LICENSES.md' },
        },
      }),
    );
    onBuilt?.(temporaryDirectory);
    writeFileSync(join(temporaryDirectory, FINGERPRINT_FILE), expectedFingerprint);
    if (isFresh()) return;
    rmSync(outputDirectory, { recursive: true, force: true });
    renameSync(temporaryDirectory, outputDirectory);
  } finally {
    rmSync(temporaryDirectory, { recursive: true, force: true });
  }
}

/** Builds those of the named bundles whose sources have changed; by default, of all. */
export async function buildBundles(names = Object.keys(BUNDLES) as readonly BundleName[]): Promise<void> {
  for (const name of names) await buildIfStale(name);
}
