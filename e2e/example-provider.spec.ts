import { execFile } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  cpSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  symlinkSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { ROOT } from '../scripts/root.ts';
import { removeTempDirectory } from './support/app.ts';
import { inspectScreen } from './support/inspect.ts';
import { expect, test } from './support/test.ts';

const EXAMPLE_DIRECTORY = join(ROOT, 'examples/provider');
const SOURCES = ['assets', 'client', 'electron', 'practice', 'renderer', 'scripts', 'shared'];
const CONFIG_FILES = [
  '.oxlintrc.json',
  'package.json',
  'tsconfig.json',
  'tsconfig.app.json',
  'vitest.config.ts',
];

/** Each code block of the guide, by the path that precedes it. */
const CODE_BLOCKS = Object.fromEntries(
  readFileSync(join(ROOT, 'docs/providers.md'), 'utf8')
    .replaceAll('\r\n', '\n')
    .matchAll(/^`(\S+)`\n\n```tsx?\n(.*?)^```$/gms)
    .map(([, path, code]) => [path, code]),
);

test('the guide shows the files of the example, and one line for each registry', () => {
  const paths = globSync('**/*.{ts,tsx}', { cwd: EXAMPLE_DIRECTORY }).map((path) =>
    path.replaceAll('\\', '/'),
  );
  const line = expect.stringMatching(/^.+\n$/);
  expect(CODE_BLOCKS).toEqual({
    ...Object.fromEntries(paths.map((path) => [path, readFileSync(join(EXAMPLE_DIRECTORY, path), 'utf8')])),
    'shared/providers/registry.ts': line,
    'electron/providers/registry.ts': line,
    'renderer/providers/registry.ts': line,
  });
});

test.describe('the provider from the guide', () => {
  let tree: string;

  async function runNode(...args: string[]) {
    // The copy has no reference data beside it, which `CI` would demand. The example's tests read none.
    const env = { ...process.env, CI: '' };
    await promisify(execFile)(process.execPath, args, { cwd: tree, env }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
  }

  test.beforeAll(() => {
    tree = mkdtempSync(join(tmpdir(), 'countersign-example-'));
    for (const path of [...SOURCES, ...CONFIG_FILES])
      cpSync(join(ROOT, path), join(tree, path), { recursive: true });
    symlinkSync(realpathSync(join(ROOT, 'node_modules')), join(tree, 'node_modules'), 'junction');
    for (const [path, code] of Object.entries(CODE_BLOCKS)) {
      mkdirSync(dirname(join(tree, path)), { recursive: true });
      appendFileSync(join(tree, path), code);
    }
  });
  test.afterAll(() => removeTempDirectory(tree));

  test('type-checks, keeps the import rules and passes the contract suite', async () => {
    await Promise.all([
      runNode(
        'node_modules/vitest/vitest.mjs',
        'run',
        'electron/providers/contract.test.ts',
        '-t',
        'provider chat',
        '--reporter=json',
        '--outputFile=report.json',
      ),
      runNode('node_modules/typescript/bin/tsc', '--project', 'tsconfig.app.json'),
      runNode('node_modules/oxlint/bin/oxlint', ...Object.keys(CODE_BLOCKS)),
    ]);
    expect(JSON.parse(readFileSync(join(tree, 'report.json'), 'utf8'))).toMatchObject({
      numPassedTests: 4,
      numFailedTests: 0,
    });
  });

  test('is built, connected, previewed and approved in the window', async ({ launch }) => {
    const script = `(await import('./scripts/bundle.ts')).buildBundles(['main', 'preload', 'renderer', 'cli'])`;
    await runNode('--input-type=module', '--eval', `await ${script}`);
    const posts: unknown[] = [];
    const server = createServer((request, response) => {
      void json(request).then((body) => response.end(String(posts.push(body))));
    }).listen(0, '127.0.0.1');
    await once(server.unref(), 'listening');
    const host = `127.0.0.1:${server.address().port}`;

    const app = await launch({ mainScript: join(tree, 'dist/main/main.cjs') });
    const { page } = app;
    const openScreen = (name: string) => page.getByRole('navigation').getByRole('button', { name }).click();
    await openScreen('Connections');
    await page.getByLabel('Webhook URL').fill(`http://${host}/hooks/key`);
    await page.getByRole('button', { name: 'Save webhook' }).click();
    await expect(page.getByText(`Connected to ${host}.`)).toBeVisible();
    await inspectScreen(app, 'example-provider-card');

    await openScreen('Inbox');
    const input = { channel: 'builds-main', text: 'The build passed.' };
    const { execution } = await app.api.proposeAction('chat.message.post', input);
    await expect(page.getByText(`#builds-main on ${host}`)).toBeVisible();
    await inspectScreen(app, 'example-provider-preview');
    expect(posts).toEqual([]);
    await page.getByRole('button', { name: 'Approve', exact: true }).click();
    expect((await app.api.waitForAction(execution.execution_id)).receipt.result.summary).toBe('Posted.');
    expect(posts).toEqual([input]);
  });
});
