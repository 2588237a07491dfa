import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const NO_OBJECT = '0'.repeat(40);

/** The user's own configuration, such as hooks or commit signing, must not reach the stand-in. */
export const ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_AUTHOR_NAME: 'Practice',
  GIT_AUTHOR_EMAIL: 'practice@example.com',
  GIT_COMMITTER_NAME: 'Practice',
  GIT_COMMITTER_EMAIL: 'practice@example.com',
};

/** Their output depends only on the objects that they name. */
const OBJECT_QUERIES = new Set([
  'cat-file',
  'diff',
  'ls-tree',
  'merge-base',
  'rev-list',
  'rev-parse',
  'show',
]);
const OPTION_OR_OBJECT_ID = /^(-.*|blob|[0-9a-f]{40}(\.{3}[0-9a-f]{40}|\^\{commit\})?)$/;
const MAX_CACHE_BYTES = 16 * 1024 * 1024;

function isImmutableQuery([command = '', ...args]: readonly string[]): boolean {
  return (
    OBJECT_QUERIES.has(command) &&
    args.every((argument) => OPTION_OR_OBJECT_ID.test(argument)) &&
    args.some((argument) => /^[0-9a-f]{40}/.test(argument))
  );
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export class GitError extends Error {}

export interface TreeEntry {
  readonly path: string;
  readonly mode: string;
  /** Null deletes the path. */
  readonly sha: string | null;
}

/** A file's new content, with its mode if that is not `100644`. A submodule's content is its commit. */
export type FileContent = string | Uint8Array | { readonly content: string; readonly mode: string };

/** A bare repository. Calls are synchronous, so each request is handled atomically. */
export class Repository {
  readonly directory: string;
  /** Starting git takes longer than the rest of a request. */
  readonly #outputs = new LRUCache<string, Buffer>({
    maxSize: MAX_CACHE_BYTES,
    sizeCalculation: (output, key) => output.length + key.length,
  });

  constructor(directory: string) {
    this.directory = directory;
  }

  runGitBytes(args: readonly string[], input?: string | Uint8Array, env?: NodeJS.ProcessEnv): Buffer {
    const key = args.join('\0');
    const cached = this.#outputs.get(key);
    if (cached) return cached;
    const run = spawnSync('git', args, {
      cwd: this.directory,
      input,
      env: { ...ENVIRONMENT, ...env },
      maxBuffer: MAX_OUTPUT_BYTES,
    });
    if (run.error) throw new Error(`The practice repository needs git 2.38 or later: ${run.error.message}`);
    if (run.status !== 0) throw new GitError(`git ${args[0]}: ${run.stderr.toString().trim()}`);
    if (input === undefined && isImmutableQuery(args)) this.#outputs.set(key, run.stdout);
    return run.stdout;
  }

  runGit(args: readonly string[], input?: string | Uint8Array, env?: NodeJS.ProcessEnv): string {
    return this.runGitBytes(args, input, env).toString().trimEnd();
  }

  /** Returns null if git exits with a non-zero status. */
  tryRunGit(args: readonly string[]): string | null {
    try {
      return this.runGit(args);
    } catch (error) {
      if (error instanceof GitError) return null;
      throw error;
    }
  }

  resolveCommit(revision: string): string | null {
    return this.tryRunGit(['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`]);
  }

  get defaultBranch(): string {
    return readFileSync(join(this.directory, 'HEAD'), 'utf8').trim().replace('ref: refs/heads/', '');
  }

  /** A loose ref is read without starting git. */
  getHead(branch: string): string | null {
    const file = join(this.directory, 'refs/heads', branch);
    if (/^\w[\w-]*(?:\/\w[\w-]*)*$/.test(branch) && isFile(file)) return readFileSync(file, 'utf8').trim();
    return this.resolveCommit(`refs/heads/${branch}`);
  }

  isAncestor(ancestor: string, commit: string): boolean {
    return this.tryRunGit(['merge-base', '--is-ancestor', ancestor, commit]) !== null;
  }

  writeBlob(content: string | Uint8Array): string {
    return this.runGit(['hash-object', '-w', '--no-filters', '--stdin'], content);
  }

  writeTree(base: string | null, entries: readonly TreeEntry[]): string {
    const env = { GIT_INDEX_FILE: join(this.directory, 'practice-index') };
    // A kill may have left the lock behind.
    rmSync(`${env.GIT_INDEX_FILE}.lock`, { force: true });
    this.runGit(['read-tree', base ?? '--empty'], undefined, env);
    const records = entries.map(({ path, mode, sha }) => `${sha ? mode : 0} ${sha ?? NO_OBJECT}\t${path}\0`);
    this.runGit(['update-index', '-z', '--index-info'], records.join(''), env);
    return this.runGit(['write-tree'], undefined, env);
  }

  writeCommit(tree: string, parents: readonly string[], message: string): string {
    return this.runGit(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], message);
  }

  /** Updates `branch` to `to` only if its head is `from`, so a concurrent push is never overwritten. */
  moveBranch(branch: string, to: string, from: string | null): void {
    this.runGit(['update-ref', `refs/heads/${branch}`, to, from ?? NO_OBJECT]);
  }

  /** Commits to a branch, which starts from `main` if it is new. Null deletes a file. */
  commitFiles(
    branch: string,
    files: Readonly<Record<string, FileContent | null>>,
    message = 'Update',
  ): string {
    const head = this.getHead(branch);
    const parent = head ?? this.getHead('main');
    const entries = Object.entries(files).map(([path, file]): TreeEntry => {
      if (file === null) return { path, mode: '100644', sha: null };
      if (typeof file === 'string' || file instanceof Uint8Array) {
        return { path, mode: '100644', sha: this.writeBlob(file) };
      }
      return {
        path,
        mode: file.mode,
        sha: file.mode === '160000' ? file.content : this.writeBlob(file.content),
      };
    });
    const commit = this.writeCommit(this.writeTree(parent, entries), parent ? [parent] : [], message);
    this.moveBranch(branch, commit, head);
    return commit;
  }
}
