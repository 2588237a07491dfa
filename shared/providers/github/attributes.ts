import type { ApprovalPolicy } from './approval-policy.ts';
import {
  normaliseBranch,
  normalisePath,
  normaliseReadPath,
  normaliseReadRef,
  normaliseRef,
} from './names.ts';
import type { Changes, FileWrite, Pinned } from './payloads.ts';
import type { Json, JsonObject } from '../../json.ts';

export interface GitHubAttributes {
  readonly account?: string;
  readonly repository?: string;
  readonly default_branch?: string;
  readonly branch?: string;
  readonly protected_branch?: boolean;
  readonly paths?: readonly string[];
  /** The path of a read, before it is known whether that is a file or a directory. */
  readonly unresolved_path?: string;
  readonly ref?: string;
  readonly files?: readonly FileWrite[];
  readonly head?: string;
  readonly base?: string;
  /** The base that an update gives a pull request. */
  readonly new_base?: string;
  readonly is_approval?: boolean;
  readonly number?: number;
  readonly expected_head_sha?: string;
  readonly approval_policy?: ApprovalPolicy;
}

export function extractRepositoryAttributes({
  account,
  repository,
  default_branch,
}: Pinned): GitHubAttributes {
  return { account, repository, default_branch };
}

/** A rename changes both of its paths. Returns undefined if GitHub truncated the list. */
export function listChangedPaths(changes: Changes): string[] | undefined {
  if (changes.incomplete !== null && !changes.all_listed) return undefined;
  return changes.files.flatMap((file) =>
    file.previous_path ? [file.previous_path, file.path] : [file.path],
  );
}

export function extractInputAttributes(input: JsonObject): GitHubAttributes[] {
  const files = Array.isArray(input.files) ? (input.files as readonly (JsonObject | null)[]) : [input];
  return [
    {
      repository: readString(input.repository, String),
      branch: readString(input.branch, normaliseBranch),
      paths: files.flatMap((file) => readString(file?.path, normalisePath) ?? []),
      ref: normaliseReadRef(readString(input.ref, String)),
      head: readString(input.head, normaliseBranch),
      base: readString(input.base, normaliseRef),
      number: typeof input.number === 'number' ? input.number : undefined,
      expected_head_sha: readString(input.expected_head_sha, (sha) => sha.toLowerCase()),
    },
  ];
}

export function extractReadInputAttributes({ path, ...input }: JsonObject): GitHubAttributes[] {
  return [{ ...extractInputAttributes(input)[0], unresolved_path: readString(path, normaliseReadPath) }];
}

/** A listing is bounded as the names in it are: `docs/**` and `docs/*` cover a listing of `docs`. */
export function toListingPath(directory: string): string {
  return directory === '' ? '*' : `${directory}/*`;
}

function readString(value: Json | undefined, normalise: (value: string) => string): string | undefined {
  return typeof value === 'string' ? normalise(value) : undefined;
}
