import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isCommitSha } from '../../../shared/providers/github/names.ts';
import type { Pinned } from '../../../shared/providers/github/payloads.ts';
import { GitHubRefusal } from '../../../shared/providers/github/errors.ts';
import { yieldIfLargeJson } from '../../large-json.ts';
import type { Api } from './api.ts';
import { createBadReplyError, GitHubError, ignoreStatuses } from './errors.ts';
import * as replies from './replies.ts';

export const MAX_FILE_BYTES = 25 * 2 ** 20;
/** Between reads of a value that GitHub has yet to replicate or compute. */
export const RETRY_DELAYS_MS = [250, 500, 1000, 2000];

export interface TreeListing {
  readonly entries: ReadonlyMap<string, replies.TreeEntry>;
  readonly truncated: boolean;
}

/** Octokit's parameters are always built field by field: one named `baseUrl` or `url` would redirect the call. */
export function parseRepositoryName(repository: string): { owner: string; repo: string } {
  const [owner = '', repo = ''] = repository.split('/');
  return { owner, repo };
}

/** The git object id of a blob that contains `bytes`. */
export function computeBlobSha(bytes: Uint8Array): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** Reads one repository, for the duration of one operation. */
export class Remote {
  readonly api: Api;
  readonly pinned: Pinned;
  readonly address: { owner: string; repo: string };
  readonly settings: replies.Repository;
  readonly #listings = new Map<string, Promise<TreeListing>>();

  constructor(api: Api, pinned: Pinned, settings: replies.Repository) {
    this.api = api;
    this.pinned = pinned;
    this.settings = settings;
    this.address = parseRepositoryName(pinned.repository);
  }

  /** Refuses a write to an archived repository, or by an account without push access if `needsPush`. */
  checkWritable({ needsPush } = { needsPush: true }): void {
    const { repository, account } = this.pinned;
    if (this.settings.archived)
      throw new GitHubRefusal('repository_archived', `${repository} is archived, so it is read-only.`);
    if (needsPush && this.settings.permissions?.push === false)
      throw new GitHubRefusal(
        'no_write_access',
        `The account ${account} has no write access to ${repository}.`,
      );
  }

  /** Null when there is no such branch. */
  async getHead(branch: string): Promise<string | null> {
    const readHead = async (): Promise<string | null> => {
      const found = await this.api
        .sendRequest(replies.ref, (rest) => rest.git.getRef({ ...this.address, ref: `heads/${branch}` }))
        .catch((error: unknown) => {
          if (!(error instanceof GitHubError) || error.declinedStatus !== 409)
            return ignoreStatuses(404)(error);
          throw new GitHubRefusal(
            'repository_empty',
            `${this.pinned.repository} is an empty repository, and a first commit is not supported. Push one with git.`,
          );
        });
      return found?.object.sha ?? null;
    };
    return this.#readAfterWrite(branch, readHead, (sha) => sha);
  }

  /** Null when there is no such branch. */
  getBranch(branch: string): Promise<replies.Branch | null> {
    const readBranch = (): Promise<replies.Branch | null> =>
      this.api
        .sendRequest(replies.branch, (rest) => rest.repos.getBranch({ ...this.address, branch }))
        // GitHub redirects the former name of a renamed branch.
        .catch(ignoreStatuses(301, 404));
    return this.#readAfterWrite(branch, readBranch, (found) => found?.commit.sha ?? null);
  }

  /** Fast-forwards `branch` to `sha`, or creates it there if `previousSha` is null. */
  async moveBranch(branch: string, previousSha: string | null, sha: string): Promise<void> {
    await this.api.sendRequest(replies.ref, ({ git }) =>
      previousSha === null
        ? git.createRef({ ...this.address, ref: `refs/heads/${branch}`, sha })
        : git.updateRef({ ...this.address, ref: `heads/${branch}`, sha, force: false }),
    );
    this.recordBranchUpdate(branch, previousSha);
  }

  /** Call it after an update of `branch`. `previousSha` is null for a creation. */
  recordBranchUpdate(branch: string, previousSha: string | null): void {
    this.api.replacedHeads.set(this.#createKey(branch), { sha: previousSha });
  }

  /** A replica may briefly serve a ref as it was before our own update, so that value is read again. */
  async #readAfterWrite<T>(
    branch: string,
    readValue: () => Promise<T>,
    getSha: (value: T) => string | null,
  ): Promise<T> {
    const key = this.#createKey(branch);
    for (const delayMs of RETRY_DELAYS_MS) {
      const value = await readValue();
      if (getSha(value) !== this.api.replacedHeads.get(key)?.sha) return value;
      await sleep(delayMs);
    }
    this.api.replacedHeads.delete(key);
    return readValue();
  }

  #createKey(name: string): string {
    return `${this.pinned.repository_id} ${name}`;
  }

  #getObject<T extends object>(name: string, loadObject: () => Promise<T>): Promise<T> {
    return this.api.objects.getOrLoad(this.#createKey(name), loadObject);
  }

  /** The commit that a normalised ref names. A branch comes before a tag of the same name. */
  async resolveRef(ref: string): Promise<string> {
    const qualified = isCommitSha(ref) || ref.startsWith('refs/');
    const head = qualified ? null : await this.getHead(ref);
    if (head !== null) return head;
    const name = qualified ? ref.replace(/^refs\//, '') : `tags/${ref}`;
    const commit = await this.api
      .sendRequest(replies.object, (rest) =>
        rest.repos.getCommit({ ...this.address, ref: name, per_page: 1 }),
      )
      .catch(ignoreStatuses(404, 409, 422));
    if (commit) return commit.sha;
    throw new GitHubRefusal(
      'ref_not_found',
      `${this.pinned.repository} has no branch, tag or commit ${ref}. Check the name, and give a commit with all its 40 digits.`,
    );
  }

  async getTreeSha(commit_sha: string): Promise<string> {
    const commit = await this.#getObject(`commit ${commit_sha}`, () =>
      this.api.sendRequest(replies.commit, (rest) => rest.git.getCommit({ ...this.address, commit_sha })),
    );
    return commit.tree.sha;
  }

  /** Lists one directory. GitHub truncates the recursive listing of a large repository. */
  listTree(tree_sha: string): Promise<TreeListing> {
    const listing =
      this.#listings.get(tree_sha) ??
      this.#getObject(`tree ${tree_sha}`, () =>
        this.api.sendRequest(replies.tree, (rest) => rest.git.getTree({ ...this.address, tree_sha })),
      ).then(({ tree, truncated }) => ({
        entries: new Map(tree.map((entry) => [entry.path, entry])),
        truncated,
      }));
    this.#listings.set(tree_sha, listing);
    return listing;
  }

  /** The blob's bytes, verified against `file_sha`. */
  getBlob(file_sha: string): Promise<Buffer> {
    return this.#getObject(`blob ${file_sha}`, async () => {
      const { content } = await this.api.sendRequest(replies.blob, (rest) =>
        rest.git.getBlob({ ...this.address, file_sha }),
      );
      await yieldIfLargeJson(content);
      // The line breaks would put Node's decoder on its slow path.
      const base64 = content.replaceAll('\n', '');
      await yieldIfLargeJson(content);
      const bytes = Buffer.from(base64, 'base64');
      await yieldIfLargeJson(content);
      if (computeBlobSha(bytes) !== file_sha)
        throw createBadReplyError(`contains bytes that do not hash to blob ${file_sha}`);
      await yieldIfLargeJson(content);
      return bytes;
    });
  }

  /** `base` and `head` are commit SHAs. Null when they have no history in common, or one is gone. */
  compareCommits(base: string, head: string): Promise<replies.Comparison | null> {
    return this.#getObject(`comparison ${base} ${head}`, () =>
      this.api.sendRequest(replies.comparison, (rest) =>
        rest.repos.compareCommits({ ...this.address, base, head, per_page: 1 }),
      ),
    ).catch(ignoreStatuses(404));
  }

  async isOnBranch(commit: string, branch: string): Promise<boolean> {
    const head = await this.getHead(branch);
    if (head === null) return false;
    return head === commit || (await this.compareCommits(commit, head))?.merge_base_commit.sha === commit;
  }

  async getPull(pull_number: number): Promise<replies.Pull> {
    const pull = await this.api
      .sendRequest(replies.pull, (rest) => rest.pulls.get({ ...this.address, pull_number }))
      .catch(ignoreStatuses(404));
    if (pull) return pull;
    throw new GitHubRefusal(
      'pull_request_not_found',
      `${this.pinned.repository} has no pull request #${pull_number}. Check the number.`,
    );
  }
}
