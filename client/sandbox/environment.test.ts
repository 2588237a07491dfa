import { expect, test } from 'vitest';
import { findCredentials } from './credentials.ts';
import { filterEnvironment } from './environment.ts';
import { createGitVariables } from './git.ts';
import { findModelAccess } from './model.ts';
import { findProgram, SANDBOX_PROGRAMS } from './programs.ts';
import { requireSupportedPlatform } from './tools.ts';

test('a variable is dropped for its name or its value, unless it is kept by name', () => {
  const ordinary = {
    PATH: '/opt/0123456789abcdef0123456789abcdef/bin:/usr/bin',
    PWD: '/work',
    GIT_AUTHOR_NAME: 'A',
    KEYBOARD_LAYOUT: 'gb',
    GITHUB_SHA: 'a1'.repeat(20),
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: '8000',
    DATABASE_URL: 'postgres://localhost:5432/app',
    NODE_OPTIONS: '--max-old-space-size=4096',
    ANTHROPIC_API_KEY: 'kept',
  };
  const credentials = {
    npm_config__auth: 'a',
    STRIPE_KEY: 'a',
    MYSQL_PWD: 'a',
    SENTRY_DSN: 'a',
    BW_SESSION: 'a',
    AWS_ACCESS_KEY_ID: 'a',
    PIP_INDEX_URL: 'https://user:p4ss@index.example/simple',
    CONNECTION: 'Server=db;Password=made-up-1',
    SERVICE: 'a1B2'.repeat(10),
    SIGNER: '-----BEGIN EC PRIVATE KEY-----',
    BASH_ENV: '/work/setup.sh',
  };
  expect(filterEnvironment({ ...ordinary, ...credentials }, ['ANTHROPIC_API_KEY'])).toEqual(ordinary);
});

test.each([
  ['\uFEFF//host/:_authToken=made-up-1\r\n', ['made-up-1']],
  ['export API_TOKEN=letters\nexport OTHER_TOKEN=$(cat file)', ['letters']],
  ['set -gx NPM_TOKEN made-up-1', ['made-up-1']],
  ['{"headers": {"Authorization": "Bearer made-up-1"}, "inputTokens": 12345678}', ['made-up-1']],
  ['{"env": {"ANTHROPIC_API_KEY": "made-up-1"}, "args": ["--token-file", "/a/b.token"]}', []],
  ['env_key = "PROVIDER_KEY"\ncli_auth_credentials_store = "keyring"', []],
  ['url = https://x:made-up-1@host/a.git', ['made-up-1']],
])('the credentials in %j are %j', (text, expected) => {
  expect(findCredentials(text, ['ANTHROPIC_API_KEY'])).toEqual(expected);
});

test('a program is recognised by its file name, also behind a package runner', () => {
  const commands = ['/a/claude -p', 'node /a/codex.js', 'npx -y @google/gemini-cli@1', 'echo claude'];
  expect(commands.map((command) => findProgram(command.split(' ')))).toEqual([
    { name: 'claude-code', index: 0 },
    { name: 'codex', index: 1 },
    { name: 'gemini-cli', index: 2 },
    undefined,
  ]);
});

test('the model’s host comes from settings, never from a prompt', () => {
  const setting = 'model_providers.local={base_url="http://127.0.0.1:8080/v1",env_key="LOCAL_KEY"}';
  const command = ['codex', '-c', setting, 'exec', 'base_url="https://prompt.example"'];
  const access = findModelAccess(SANDBOX_PROGRAMS.codex, command, [], {
    ANTHROPIC_BASE_URL: 'https://other.example',
  });
  expect(access.loopbackPorts).toEqual([8080]);
  expect(access.credentialNames).toContain('LOCAL_KEY');
  expect(access.hosts.filter((host) => host.includes('example'))).toEqual([]);
  expect(findModelAccess(undefined, ['make'], [], { OPENAI_API_KEY: 'a' })).toEqual({
    hosts: [],
    loopbackPorts: [],
    credentialNames: [],
  });
});

test('the hosts of HTTP and SSH remotes are rewritten to the gated remote', () => {
  const urls = [
    'git@git.example:a/b.git',
    'ssh://git@git.example:2222/a/b',
    'http://127.0.0.1:81/a/b',
    '../local',
  ];
  const variables = createGitVariables(
    urls.map((value) => ({ file: '', key: 'remote.origin.url', value })),
    { helperPath: '/helper', includedPath: '/included' },
  );
  expect(Object.values(variables).slice(7, 13)).toEqual([
    'url.countersign::https://git.example/.insteadOf',
    'git@git.example:',
    'url.countersign::https://git.example/.insteadOf',
    'ssh://git@git.example:2222/',
    'url.countersign::http://127.0.0.1:81/.insteadOf',
    'http://127.0.0.1:81/',
  ]);
});

test('Windows is pointed to WSL', () => {
  expect(() => requireSupportedPlatform('win32')).toThrow(/WSL/);
});
