import { createTransport, type ConnectOptions } from '../client/transport.ts';
import { encodeCommands } from '../shared/providers/git/commands.ts';
import type { PracticeGitHub } from './github/index.ts';

export const SAMPLE_PUSH_BRANCH = 'agent/credit-notes';

const COMMITS = [
  {
    message: 'Describe credit notes',
    path: 'docs/credit-notes.md',
    content: '# Credit notes\n\nA credit note cancels all or part of an invoice.\n',
  },
  {
    message: 'Add the CreditNote type',
    path: 'src/credit-note.ts',
    content: 'export interface CreditNote {\n  invoiceNumber: string;\n  cents: number;\n}\n',
  },
];

/** Proposes a push of a new branch, as the remote helper does, without waiting for the decision. */
export async function proposeSamplePush(
  connection: ConnectOptions,
  { git, remote_url }: PracticeGitHub,
): Promise<void> {
  const base = git.runGit(['rev-parse', 'refs/heads/main']);
  // A fixed date gives the same commit ids at every launch, so a repeated proposal joins the open one.
  const date = git.runGit(['log', '-1', '--format=%cI', base]);
  const env = {
    GIT_AUTHOR_NAME: 'Sample agent',
    GIT_COMMITTER_NAME: 'Sample agent',
    GIT_AUTHOR_DATE: date,
    GIT_COMMITTER_DATE: date,
  };
  let tip = base;
  for (const { message, path, content } of COMMITS) {
    const tree = git.writeTree(tip, [{ path, mode: '100644', sha: git.writeBlob(content) }]);
    tip = git.runGit(['commit-tree', tree, '-p', tip], `${message}\n`, env);
  }
  const commands = encodeCommands([{ ref: `refs/heads/${SAMPLE_PUSH_BRANCH}`, old_oid: null, new_oid: tip }]);
  const pack = git.runGitBytes(['pack-objects', '--quiet', '--revs', '--stdout'], `${tip}\n^${base}\n`);
  const path = `/v1/git/push?${new URLSearchParams({ url: remote_url })}`;
  await createTransport(connection).requestJson('POST', path, { stream: [commands, pack] });
}
