import { homedir } from 'node:os';
import { splitRemoteUrl } from '../../../shared/git/remote-url.ts';
import type { ProjectRemote } from '../../../shared/providers/git/channels.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { readGitConfig } from '../read-git-config.ts';
import type { GitHosts } from './hosts.ts';

function resolveRemote(hosts: GitHosts, configuredUrl: string): ProjectRemote[] {
  const plainUrl = configuredUrl.replace(/^countersign::/, '');
  const [prefix, origin] = splitRemoteUrl(plainUrl) ?? [];
  if (!prefix || !origin) return [];
  const input = { url: origin + plainUrl.slice(prefix.length) };
  try {
    const repository = hosts.getRepository(input);
    return hosts
      .listCandidateAccounts(input)
      .map(({ id, provider, name }) => ({ repository, account: { id, provider, name } }));
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** Omits a remote that is local, malformed, or on a host with no connected account. */
export async function listProjectRemotes(hosts: GitHosts, project: string): Promise<ProjectRemote[]> {
  const remotes = ((await readGitConfig(project, homedir())) ?? [])
    .filter(({ key }) => /^remote\..*\.(?:push)?url$/.test(key))
    .flatMap(({ value }) => resolveRemote(hosts, value));
  return [
    ...new Map(remotes.map((remote) => [`${remote.repository} ${remote.account.id}`, remote])).values(),
  ];
}
