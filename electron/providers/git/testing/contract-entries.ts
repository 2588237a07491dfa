import type { ContractEntries } from '../../testing/contract.ts';
import { commitFile } from './agent-git.ts';
import { startGitFixture } from './fixture.ts';

async function startFixture() {
  const fixture = await startGitFixture();
  const { app, server, remote } = fixture;
  const { username, token, server: origin } = server.settings;
  const common = { app, secrets: [token, btoa(`${username}:${token}`)], countWrites: server.countPushes };
  const bounds = {
    repository: [remote.name, `${remote.name}-other`],
    account: [`${username}@${new URL(origin).host}`, 'other@git.example.com'],
  } as const;
  return { ...fixture, common, bounds };
}

export const contractEntries: ContractEntries = {
  async 'git.repository.fetch'() {
    const { server, remote, common, bounds } = await startFixture();
    return {
      ...common,
      input: { url: remote.url },
      countCalls: () => server.requests.length,
      loseReply: () => void (server.fault = { match: 'git-upload-pack', kind: 'lose_reply' }),
      bounds,
    };
  },
  /** A JSON proposal carries no objects, so it advances a branch to a commit that the remote has. */
  async 'git.ref.push'() {
    const { server, remote, checkout, base, pushDirectly, common, bounds } = await startFixture();
    const commit = commitFile(checkout, 'docs/guide.md');
    pushDirectly(`${base}:refs/heads/agent/docs`, 'HEAD:refs/heads/other');
    return {
      ...common,
      input: { url: remote.url, updates: [{ ref: 'refs/heads/agent/docs', old_oid: base, new_oid: commit }] },
      countCalls: server.countPushes,
      loseReply: () => void (server.fault = { match: '/git-receive-pack', kind: 'lose_reply' }),
      bounds: { ...bounds, branches: [['agent/*'], ['release/*']], paths: [['docs/**'], ['src/**']] },
    };
  },
};
