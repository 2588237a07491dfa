/** A stand-in for GitHub's REST API on loopback, over a real bare repository that git can also push to. */
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import type { GitHubSettings } from '../../shared/providers/github/channels.ts';
import { Repository } from './git.ts';
import { addComment, openIssue, type NewIssue } from './issues.ts';
import { getCurrentPull, mergePull, openPull, type NewPull } from './pulls.ts';
import { SEED } from './seed.ts';
import { createApiServer, type Exchange, type Fault, type Interception, type Operation } from './server.ts';
import { REPOSITORY, type ServerContext } from './context.ts';
import {
  loadState,
  saveState,
  type BranchProtection,
  type State,
  type StoredCheck,
  type StoredComment,
  type StoredPull,
  type StoredReview,
} from './state.ts';

export { createGitHubSamples as githubSamples } from './samples.ts';

export interface PracticeGitHub {
  /** `owner/name`. */
  readonly repository: string;
  readonly git_dir: string;
  /** The repository's URL for git. It needs the token, so an agent reaches it as `countersign::URL`. */
  readonly remote_url: string;
  /** For `workspace.providers.github.connect`. */
  readonly settings: GitHubSettings;
  readonly git: Repository;
  readonly state: State;
  readonly pulls: readonly StoredPull[];
  /** Applies `fault` to the next call of `operation`. Repeated calls queue one fault each. */
  injectFault(operation: Operation, fault: Fault): void;
  /** Runs just before the next call of an operation is handled, as when a head moves at the last moment. */
  interceptNextCall(operation: Operation, callback: () => void): void;
  /** Replaces fields in the next reply to an operation. */
  overrideNextReply(operation: Operation, fields: object): void;
  /** Opens a pull request as another user, and returns its number. */
  openPull(pull: NewPull): number;
  /** Opens an issue as another user, and returns its number. */
  openIssue(issue: NewIssue): number;
  /** Returns the comment's id. With `position` it is a review comment. */
  addComment(number: number, user: string, body: string, position?: StoredComment['position']): number;
  mergePull(number: number, user: string): void;
  /** Reviews the present head. */
  addReview(number: number, user: string, state: StoredReview['state']): void;
  /** Replaces the check that has this name in the same suite. */
  setCheck(
    sha: string,
    name: string,
    state: StoredCheck['state'],
    kind?: StoredCheck['kind'],
    suite?: Pick<StoredCheck, 'suite_id' | 'workflow_id'>,
  ): void;
  protectBranch(branch: string, protection: BranchProtection): void;
  close(): Promise<void>;
}

export interface PracticeGitHubOptions {
  /** Holds the repository and the rest of the state. A restart with the same directory resumes it. */
  readonly dir: string;
  readonly onExchange?: (exchange: Exchange) => void;
}

export async function startPracticeGitHub({
  dir: directory,
  onExchange,
}: PracticeGitHubOptions): Promise<PracticeGitHub> {
  const repository = openRepository(resolve(directory, 'ledger.git'));
  const stateFile = join(directory, 'github.json');
  const state = loadState(stateFile);
  const site: ServerContext = {
    repository,
    state,
    persistState: () => saveState(stateFile, state),
    staleHeads: new Map(),
  };
  const interceptions: Interception[] = [];
  const server = createApiServer(site, interceptions, onExchange);
  // The port is part of the stored connection, so a new one would send pending actions back for review.
  state.port = await listenOnLoopback(server, state.port).catch(() => listenOnLoopback(server, 0));
  site.persistState();

  return {
    repository: REPOSITORY,
    git_dir: repository.directory,
    remote_url: `http://127.0.0.1:${state.port}/${REPOSITORY}.git`,
    settings: { server: `http://127.0.0.1:${state.port}`, token: state.token },
    git: repository,
    state,
    pulls: state.pulls,
    injectFault: (operation, fault) => void interceptions.push({ operation, fault }),
    interceptNextCall: (operation, before) => void interceptions.push({ operation, before }),
    overrideNextReply: (operation, override) => void interceptions.push({ operation, override }),
    openPull: (pull) => openPull(site, pull, 'sample-contributor').number,
    openIssue: (issue) => openIssue(site, issue, 'sample-contributor').number,
    addComment: (...fields) => addComment(site, ...fields).id,
    mergePull: (number, user) => void mergePull(site, number, {}, user),
    addReview(number, user, newState) {
      const pull = getCurrentPull(site, number);
      pull.reviews.push({
        user,
        state: newState,
        commit_id: pull.head_sha,
        submitted_at: new Date().toISOString(),
      });
      site.persistState();
    },
    setCheck(sha, name, newState, kind = 'run', suite = {}) {
      const others = state.checks.filter(
        (check) => check.sha !== sha || check.name !== name || check.suite_id !== suite.suite_id,
      );
      state.checks = [...others, { sha, name, state: newState, kind, ...suite }];
      site.persistState();
    },
    protectBranch(branch, protection) {
      state.protections[branch] = protection;
      site.persistState();
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function openRepository(directory: string): Repository {
  mkdirSync(directory, { recursive: true });
  const repository = new Repository(directory);
  repository.runGit(['init', '--bare', '--quiet', '--template=', '--initial-branch=main']);
  if (repository.getHead('main') === null) repository.commitFiles('main', SEED, 'Start the ledger');
  return repository;
}

async function listenOnLoopback(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
