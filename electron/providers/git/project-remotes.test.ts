import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { listProjectRemotes } from './project-remotes.ts';
import { startGitFixture } from './testing/fixture.ts';

test('the remotes of a project are named as grants name them, once each, if an account reaches them', async () => {
  const { app, checkout, directory, remote } = await startGitFixture();
  const { hosts } = app.workspace.providers.git;
  hosts.connectHost({ server: 'git.example.com', username: 'deploy', token: 'made-up' });
  const urls = [remote.url, 'git@git.example.com:team/fork.git', 'https://other.example/a/b', '../local'];
  for (const [index, url] of urls.entries())
    execFileSync('git', ['-C', checkout, 'remote', 'add', `remote-${index}`, url]);
  expect(await listProjectRemotes(hosts, checkout)).toMatchObject([
    { repository: `${new URL(remote.url).host}/team/app` },
    { repository: 'git.example.com/team/fork', account: { name: 'deploy@git.example.com' } },
  ]);
  expect(await listProjectRemotes(hosts, `${directory}/absent`)).toEqual([]);
});
