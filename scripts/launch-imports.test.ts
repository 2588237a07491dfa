/** Every launch compiles and runs these chunks before the first review. Load anything else with `await import()`. */
import { join } from 'node:path';
import { build, mergeConfig } from 'vite';
import { expect, test } from 'vitest';
import { BUNDLES } from './bundles.ts';
import { ROOT } from './root.ts';

async function buildChunks(name) {
  const { config } = BUNDLES[name];
  const { output } = await build(
    mergeConfig(config, {
      root: join(ROOT, config.root ?? ''),
      configFile: false,
      logLevel: 'silent',
      define: { 'process.env.NODE_ENV': '"production"' },
      oxc: { jsx: { development: false } },
      build: { write: false },
    }),
  );
  return output.filter(({ type }) => type === 'chunk');
}

/** The packages and the size of the chunks that hold `sourceFiles`, with those that they import statically. */
function measureImports(chunks, ...sourceFiles) {
  const loaded = new Set(
    sourceFiles.map((file) => chunks.find(({ moduleIds }) => moduleIds.some((id) => id.endsWith(file)))),
  );
  for (const { imports } of loaded)
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) loaded.add(chunk);
  const packages = [...loaded]
    .flatMap(({ moduleIds }) => moduleIds)
    .flatMap((id) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(id)?.[1] ?? []);
  const kilobytes = [...loaded].reduce((sum, { code }) => sum + code.length / 1000, 0);
  return { packages: [...new Set(packages)].toSorted(), kilobytes };
}

test('the main process loads only the listed packages, and opens the window before any of them', async () => {
  const chunks = await buildChunks('main');
  expect(measureImports(chunks, 'electron/main.ts').packages).toEqual([]);
  const { packages, kilobytes } = measureImports(chunks, 'electron/main.ts', 'electron/desktop/desktop.ts');
  expect(packages).toMatchInlineSnapshot(`
    [
      "@noble/ed25519",
      "@scure/base",
      "@secretlint/secretlint-rule-preset-recommend",
      "atomically",
      "conf",
      "debounce-fn",
      "dot-prop",
      "electron-store",
      "entities",
      "env-paths",
      "htmlparser2",
      "ipaddr.js",
      "is-safe-filename",
      "lru-cache",
      "mimic-function",
      "p-limit",
      "p-map",
      "stubborn-fs",
      "stubborn-utils",
      "uint8array-extras",
      "when-exit",
      "yocto-queue",
      "zod",
    ]
  `);
  expect(kilobytes).toBeLessThan(1000);
  // `enableCodeCache` runs a chunk as a script, which has no loader for a dynamic import.
  expect(
    chunks.filter(({ code }) => /(?<![\w$.'"`])import\(/.test(code)).map(({ fileName }) => fileName),
  ).toEqual([]);
});

test('the page loads only the listed packages, and no schemas to review an email', async () => {
  const chunks = await buildChunks('renderer');
  const { packages, kilobytes } = measureImports(chunks, 'renderer/main.tsx');
  expect(packages).toMatchInlineSnapshot(`
    [
      "@tanstack/query-core",
      "@tanstack/react-query",
      "@tanstack/react-virtual",
      "@tanstack/virtual-core",
      "lucide-react",
      "react",
      "react-dom",
      "scheduler",
    ]
  `);
  expect(kilobytes).toBeLessThan(450);
  expect(measureImports(chunks, '/mail-preview.tsx').packages).not.toContain('zod');
});
