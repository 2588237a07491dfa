/** Runs the official MCP conformance suite against both sides. It fails if a result differs from the documented one. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { ROOT } from './root.ts';

type Side = 'server' | 'client';
type Check = {
  readonly status: string;
  readonly id: string;
  readonly errorMessage?: string;
  readonly description: string;
};

const SUITE = join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const DRIVERS = 'electron/providers/mcp/testing/conformance';

/** They test an HTTP server. The bridge has none, so they would test only the adapter. */
const HTTP_SERVER_SCENARIOS = new Set([
  'dns-rebinding-protection',
  'server-sse-multiple-streams',
  'server-sse-polling',
]);
/** docs/mcp-servers.md gives the reasons. */
const EXPECTED_FAILURES = new Set([
  'logging-set-level',
  'tools-call-with-logging',
  'tools-call-sampling',
  'resources-subscribe',
  'resources-unsubscribe',
  'auth/2025-03-26-oauth-metadata-backcompat',
  'auth/client-credentials-jwt',
  'auth/client-credentials-basic',
  'auth/cross-app-access-complete-flow',
]);

async function runSuite(...args: string[]): Promise<string> {
  const run = promisify(execFile)(process.execPath, [SUITE, ...args], { cwd: ROOT, maxBuffer: 2 ** 26 });
  // It exits with 1 when a scenario fails.
  return (await run.catch((error: { stdout: string }) => error)).stdout;
}

/** A warning counts as a failure, and so does a scenario without checks. */
async function findProblems(side: Side, scenario: string, targetArgs: readonly string[]): Promise<string[]> {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'countersign-conformance-'));
  await runSuite(side, ...targetArgs, '--scenario', scenario, '--output-dir', directory.path);
  const checks = globSync('**/checks.json', { cwd: directory.path }).flatMap(
    (path) => JSON.parse(readFileSync(join(directory.path, path), 'utf8')) as Check[],
  );
  const problems = checks
    .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
    .map(({ id, errorMessage, description }) => `${id}: ${errorMessage ?? description}`);
  return problems.length > 0 || checks.some(({ status }) => status === 'SUCCESS')
    ? problems
    : ['No check passed'];
}

async function runSide(side: Side, targetArgs: readonly string[]): Promise<void> {
  const filters = process.argv.slice(2);
  const scenarios = [...(await runSuite('list', `--${side}`)).matchAll(/^ +- (\S+)/gm)]
    .map(([, name = '']) => name)
    .filter((name) => !HTTP_SERVER_SCENARIOS.has(name) && (filters.length === 0 || filters.includes(name)));
  let passedCount = 0;
  for (const scenario of scenarios) {
    const problems = await findProblems(side, scenario, targetArgs);
    const hasPassed = problems.length === 0;
    const isExpected = hasPassed !== EXPECTED_FAILURES.has(scenario);
    passedCount += Number(hasPassed);
    if (!isExpected) process.exitCode = 1;
    console.log(
      [
        `${hasPassed ? 'pass' : 'fail'} ${side} ${scenario}${isExpected ? '' : ' (unexpected)'}`,
        ...problems,
      ].join('\n     '),
    );
  }
  console.log(`As a ${side}: ${passedCount} of ${scenarios.length} scenarios pass.`);
}

const server = spawn(process.execPath, [`${DRIVERS}/server.ts`], {
  cwd: ROOT,
  stdio: ['pipe', 'pipe', 'inherit'],
});
try {
  const [url] = (await once(createInterface(server.stdout), 'line')) as [string];
  await runSide('server', ['--url', url]);
} finally {
  server.stdin.end();
}
await runSide('client', ['--command', `node ${DRIVERS}/client.ts`]);
