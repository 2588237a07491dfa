import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, copyFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { dirname, join } from 'node:path';
import type { InlineConfig, Plugin } from 'vite';
import { GRAMMAR_FILES } from '../electron/providers/host/shell/grammar.ts';
import { ROOT } from './root.ts';

export interface Bundle {
  /** Its source directories. A change in any of them makes it stale. */
  readonly sources: readonly string[];
  readonly config: InlineConfig;
  readonly onBuilt?: (outputDirectory: string) => void;
}

const NATIVE_MODULES = ['@photostructure/sqlite', 'keytar', 'sodium-native'];
/** Everything else is bundled. */
const EXTERNAL = ['electron', /^node:/, ...builtinModules, ...NATIVE_MODULES];
/** One character above U+00FF would make V8 decode, scan and hold a whole file at two bytes for each character. */
const CHARSET = 'ascii';

function emitLibraryTypes(outputDirectory: string): void {
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const flags = [
    '--project',
    join(ROOT, 'client/tsconfig.types.json'),
    '--outDir',
    join(outputDirectory, 'types'),
  ];
  execFileSync(process.execPath, [tsc, ...flags], { stdio: ['ignore', 2, 2] });
}

/** Vite lists the licences of what the page imports, but not of its fonts or of what its worker imports. */
function addPageLicences(outputDirectory: string): void {
  for (const file of [
    '@fontsource-variable/inter/LICENSE',
    '@fontsource-variable/jetbrains-mono/LICENSE',
    'lowlight/license',
    'highlight.js/LICENSE',
  ])
    appendLicence(outputDirectory, file);
}

function appendLicence(outputDirectory: string, file: string): void {
  const text = readFileSync(join(ROOT, 'node_modules', file), 'utf8');
  appendFileSync(join(outputDirectory, 'LICENSES.md'), `\n## ${dirname(file)}\n\n${text}`);
}

/** Vite lists the licence of the parser, which is imported, but not that of the grammar. */
function addShellGrammar(outputDirectory: string): void {
  for (const [name, source] of Object.entries(GRAMMAR_FILES))
    copyFileSync(join(ROOT, 'node_modules', source), join(outputDirectory, name));
  appendLicence(outputDirectory, 'tree-sitter-bash/LICENSE');
}

/** The sandbox runtime's seccomp helper, and the agent that points a JVM at its proxy. */
function addSandboxHelpers(outputDirectory: string): void {
  const source = join(ROOT, 'node_modules/@anthropic-ai/sandbox-runtime/vendor');
  for (const path of ['seccomp/x64', 'seccomp/arm64', 'java-proxy-agent/srt-proxy-agent.jar'])
    cpSync(join(source, path), join(outputDirectory, 'vendor', path), { recursive: true });
}

function createNodeConfig(
  input: Record<string, string>,
  format: 'es' | 'cjs' = 'es',
  target = 'node26',
  extension = format === 'es' ? 'js' : 'cjs',
): InlineConfig {
  return {
    ssr: { noExternal: true },
    build: {
      ssr: true,
      target,
      minify: true,
      rolldownOptions: {
        input,
        external: EXTERNAL,
        output: {
          format,
          charset: CHARSET,
          entryFileNames: `[name].${extension}`,
          chunkFileNames: `[name]-[hash].${extension}`,
        },
      },
    },
  };
}

/** The syntax is that of the test runtime, the oldest Electron that loads these bundles. */
function createElectronConfig(input: Record<string, string>): InlineConfig {
  const config = createNodeConfig(input, 'cjs', 'node20');
  // A dynamic import of a native module would otherwise start Node's ES module loader.
  Object.assign(config.build?.rolldownOptions?.output ?? {}, { dynamicImportInCjs: false });
  return config;
}

/** electron-store's engine loads these for schemas and migrations, which we do not use. They slow every launch. */
const withoutStoreExtras: Plugin = {
  name: 'without-store-extras',
  enforce: 'pre',
  resolveId: (source, importer) =>
    /^(ajv|semver)/.test(source) && importer?.includes('/node_modules/conf/') ? '\0unused' : null,
  load: (id) => (id === '\0unused' ? 'export default null; export const Ajv2020 = null;' : null),
};

/** Each is built into the directory of its name under `dist/`. */
export const BUNDLES = {
  main: {
    sources: ['assets', 'electron', 'client', 'shared'],
    config: {
      ...createElectronConfig({
        main: 'electron/main.ts',
        'verify-worker': 'client/verify/worker.ts',
        'shell-worker': 'electron/providers/host/shell/worker.ts',
      }),
      plugins: [withoutStoreExtras],
    },
    onBuilt: addShellGrammar,
  },
  preload: {
    sources: ['electron/preload.ts', 'shared/ipc'],
    config: createElectronConfig({ preload: 'electron/preload.ts' }),
  },
  renderer: {
    sources: ['assets', 'renderer', 'shared'],
    config: {
      root: 'renderer',
      worker: { format: 'es' },
      build: {
        target: 'chrome130',
        modulePreload: { polyfill: false },
        assetsInlineLimit: 0,
        rolldownOptions: { output: { charset: CHARSET } },
      },
    },
    onBuilt: addPageLicences,
  },
  cli: {
    sources: ['client', 'shared'],
    // CommonJS, because an ES import of a built-in module runs all of its lazy getters: 35 ms for `node:http` alone.
    // Agents' configuration names `main.js`, so a manifest declares the format in place of the extension.
    config: createNodeConfig(
      {
        main: 'client/cli/main.ts',
        'verify-worker': 'client/verify/worker.ts',
        'print-system-settings': 'client/launch/print-system-settings.ts',
      },
      'cjs',
      'node26',
      'js',
    ),
    onBuilt(outputDirectory) {
      writeFileSync(join(outputDirectory, 'package.json'), JSON.stringify({ type: 'commonjs' }));
      addSandboxHelpers(outputDirectory);
    },
  },
  bin: {
    sources: ['client', 'shared'],
    config: createNodeConfig({ countersign: 'client/cli/bin.ts' }, 'cjs'),
    onBuilt: (outputDirectory) => chmodSync(join(outputDirectory, 'countersign.cjs'), 0o755),
  },
  hook: {
    sources: ['client', 'shared'],
    config: createNodeConfig({ hook: 'client/cli/hook-alone.ts' }, 'cjs'),
  },
  git: {
    sources: ['client', 'shared'],
    // git starts it on the `node` in PATH, which is often the version that the checkout's own project pins.
    config: createNodeConfig({ 'git-remote-countersign': 'client/git/helper.ts' }, 'cjs', 'node18'),
    onBuilt: (outputDirectory) => chmodSync(join(outputDirectory, 'git-remote-countersign.cjs'), 0o755),
  },
  library: {
    sources: ['client', 'shared'],
    config: createNodeConfig({ index: 'client/index.ts' }),
    onBuilt: emitLibraryTypes,
  },
  report: {
    sources: ['client/report', 'shared'],
    config: {
      build: {
        lib: {
          entry: 'client/report/main.ts',
          formats: ['iife'],
          name: 'report',
          fileName: () => 'report.js',
        },
      },
    },
  },
  practice: {
    sources: ['practice', 'electron', 'client', 'shared'],
    config: createNodeConfig({ main: 'practice/main.ts', provision: 'practice/provision.ts' }),
  },
} satisfies Record<string, Bundle>;

export type BundleName = keyof typeof BUNDLES;
