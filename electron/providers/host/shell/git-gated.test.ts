import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startHarness } from '../../../workspace/testing/harness.ts';
import { analyseCommand } from './analyse.ts';
import { createTestProject, writeFiles } from './testing/project.ts';

const URL = 'https://git.example.test/acme/api.git';
const GATED = `countersign::${URL}`;

function createRepository({ config = '', files = {}, url = GATED } = {}) {
  const { homeDirectory, environment } = createTestProject();
  const root = join(homeDirectory, 'api');
  execFileSync('git', ['init', '--quiet', root], { env: { PATH: process.env.PATH, HOME: homeDirectory } });
  appendFileSync(join(root, '.git/config'), `[remote "origin"]\nurl = ${url}\n${config}\n`);
  writeFiles(root, { 'src/app.ts': 'text\n', ...files });
  const getGroup = async (command, overrides?) =>
    (await analyseCommand({ command, cwd: root }, { ...environment, ...overrides })).parts.at(-1).group;
  return { root, getGroup };
}

test('git through a gated remote is recognised, unless the command could change where it goes', async () => {
  const { getGroup } = createRepository();
  const gated = `git push|git push -u origin HEAD|git push --force origin +a:b|git -C src push origin :old|git fetch --all
    |git pull --ff-only|git checkout -b fix && git push origin fix|git clone --depth 1 ${GATED}|git push ${GATED} fix
    |COUNTERSIGN_MISSION=mission-1 git push`;
  for (const command of gated.split('|')) expect.soft(await getGroup(command), command).toBe('gated');
  const ungated = `git push other|git push ${URL}|git -c remote.origin.pushurl=${URL} push|git push --repo=${URL}
    |GIT_DIR=../shop/.git git push|git push --recurse-submodules=on-demand|git push --receive-pack=x|git push --no-verify
    |git push $REMOTE|git pull --rebase|git fetch origin +main:main|git clone ${URL}|git clone -c a=b ${GATED}
    |git clone --recurse-submodules ${GATED}|git clone ${GATED} .husky|cd ../shop && git push|git -C missing push
    |COUNTERSIGN_MISSION= git push|COUNTERSIGN_HOME=other git push`;
  for (const command of ungated.split('|')) expect.soft(await getGroup(command), command).toBeUndefined();
});

test.each([
  ['a pushurl', { config: `pushurl = ${URL}` }, undefined, undefined],
  ['a second URL', { config: `url = ${URL}` }, undefined, undefined],
  ['insteadOf', { config: '[url "https://"]\ninsteadOf = countersign::https://' }, undefined, undefined],
  [
    'a global pushInsteadOf',
    { files: { '../.gitconfig': '[url "x"]\npushInsteadOf = counter' } },
    undefined,
    undefined,
  ],
  ['an included file', { config: '[include]\npath = ../settings' }, undefined, undefined],
  ['recursion into submodules', { config: '[submodule]\nrecurse = true' }, undefined, undefined],
  ['another remote', { config: `[remote "fork"]\nurl = ${URL}` }, undefined, 'gated'],
  ['a URL as a branch’s remote', { config: `[branch "fix"]\npushRemote = ${URL}` }, undefined, 'gated'],
  ['a pre-push hook', { files: { '.git/hooks/pre-push': 'npm test' } }, 'git', 'git'],
  ['a hooks directory', { config: '[core]\nhooksPath = .husky' }, 'git', 'git'],
])('with %s', async (_name, options, defaultGroup, namedGroup) => {
  const { getGroup } = createRepository(options);
  expect([await getGroup('git push'), await getGroup('git push origin')]).toEqual([defaultGroup, namedGroup]);
});

test('in the sandbox a network remote is gated, and a path is not', async () => {
  const { getGroup } = createRepository({ url: 'git@git.example.test:acme/api.git' });
  const sandbox = { sandbox: { writable_paths: [], hidden_paths: [], readable_paths: [] } };
  expect([
    await getGroup('git push'),
    await getGroup('git push', sandbox),
    await getGroup('git push ../shop', sandbox),
  ]).toEqual([undefined, 'gated', undefined]);
});

test('a hooked push needs no click as a command only if its remote is gated', async () => {
  const { root } = createRepository();
  const { proposeAction } = await startHarness();
  const getStatus = async (command) =>
    (await proposeAction('host.command.run', { command, cwd: root })).execution.status;
  expect([await getStatus('git push -f 2>&1 | tail -5'), await getStatus(`git push ${URL}`)]).toEqual([
    'approved',
    'awaiting_approval',
  ]);
});
