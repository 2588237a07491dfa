#!/usr/bin/env node
// Agent programs run `hook` twice for each tool call, so it has a bundle of its own, and this file imports nothing.
if (process.argv[2] === 'hook') {
  process.getBuiltinModule('node:module').createRequire(import.meta.filename)('../hook/hook.cjs');
} else {
  void import('./run.ts').then(({ runCommandLine }) =>
    runCommandLine({
      app: () => import('./commands/app.ts'),
      run: () => import('./commands/run.ts'),
      pair: () => import('./commands/pair.ts'),
      propose: () => import('./commands/propose.ts'),
      status: () => import('./commands/status.ts'),
      rules: () => import('./commands/rules.ts'),
      git: () => import('./commands/git.ts'),
      mcp: async () => {
        (await import('./compile-cache.ts')).enableChunkCache();
        return import('./commands/mcp.ts');
      },
      hook: () => import('./commands/hook.ts'),
      verify: () => import('./commands/verify.ts'),
      conform: () => import('./commands/conform.ts'),
      export: () => import('./commands/export.ts'),
    }),
  );
}
